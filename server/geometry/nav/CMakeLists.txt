# Debian's Recast comes without CMake files. Of Detour, only the layout of a saved tile is used.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(RECAST_LIBRARY Recast REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

mobmind_library(nav)
mobmind_group(mobmind_nav baking baking/auto_links.cpp baking/bake.cpp baking/bake_cache.cpp baking/bake_tile.cpp
              doors.cpp landmarks.cpp patches.cpp ready_navmesh.cpp baking/refine_heights.cpp stitch.cpp)
mobmind_group(mobmind_nav queries locate.cpp navmesh.cpp open_ground.cpp rooms.cpp search.cpp
              surface.cpp walk.cpp)
mobmind_group(mobmind_nav cutting cutting/cutter.cpp districts.cpp cutting/shards.cpp cutting/splicer.cpp)
target_include_directories(mobmind_nav SYSTEM PRIVATE ${RECAST_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(mobmind_nav PUBLIC mobmind_core
                                  PRIVATE mobmind_sight ${RECAST_LIBRARY} ${XXHASH_LIBRARY})
