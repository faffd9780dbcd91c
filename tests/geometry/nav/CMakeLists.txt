mobmind_test(nav SOURCES auto_links_test.cpp navmesh_test.cpp real_levels_test.cpp sight_test.cpp
             stored_test.cpp
             LIBRARIES mobmind_geometry)

# Detour itself writes the saved tiles that the tests read.
find_library(DETOUR_LIBRARY Detour REQUIRED)
target_include_directories(test_nav SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
mobmind_group(test_nav cuts cuts_test.cpp OPTIONS -O1)
target_link_libraries(test_nav PRIVATE ${DETOUR_LIBRARY})
