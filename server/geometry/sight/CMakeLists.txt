find_path(EMBREE_INCLUDE_DIR NAMES embree4/rtcore.h embree3/rtcore.h REQUIRED)
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)

mobmind_library(sight)
mobmind_group(mobmind_sight sight ray_scene.cpp sight.cpp upright_walls.cpp wall_grid.cpp)
target_include_directories(mobmind_sight SYSTEM PRIVATE ${EMBREE_INCLUDE_DIR})
target_link_libraries(mobmind_sight PUBLIC mobmind_core PRIVATE ${EMBREE_LIBRARY})
