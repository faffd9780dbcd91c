find_package(hwy REQUIRED)

file(GLOB_RECURSE hashed CONFIGURE_DEPENDS ../core/*.h ../core/*.cpp ../geometry/*.h
     ../geometry/*.cpp *.h *.cpp)
add_custom_command(
  OUTPUT source_hash.h
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${hashed}" -DOUTPUT=source_hash.h
          -DSALT=${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}-${CMAKE_SYSTEM_PROCESSOR}
          -P ${PROJECT_SOURCE_DIR}/cmake/hash_sources.cmake
  DEPENDS ${hashed}
  VERBATIM)

# The sources share most of their headers, so the files in units/ include them in five groups. That
# compiles four times faster, and lets the steps of a think be inlined into each other. CMake's own
# unity build writes absolute paths, which ccache cannot share between checkouts.
mobmind_library(sim units/acting.cpp units/answering.cpp units/keeping.cpp units/thinking.cpp
                units/ticking.cpp senses/cone_filter.cpp saving/fingerprint.cpp source_hash.h)
target_include_directories(mobmind_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mobmind_sim PUBLIC mobmind_geometry PRIVATE hwy::hwy)
