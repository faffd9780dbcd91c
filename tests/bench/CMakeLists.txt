# Bullet, DetourCrowd and DetourTileCache are the peers. Nothing but this program links them.
find_package(Bullet REQUIRED)
find_library(DETOUR_LIBRARY Detour REQUIRED)
find_library(DETOUR_CROWD_LIBRARY DetourCrowd REQUIRED)
find_library(DETOUR_TILE_CACHE_LIBRARY DetourTileCache REQUIRED)

add_executable(mobmind-bench bullet_peer.cpp fanout.cpp tile_cache_peer.cpp)
mobmind_group(mobmind-bench workloads arena.cpp crowd_peer.cpp godot_peer.cpp heavy.cpp main.cpp obstacles.cpp
              ratios.cpp rules.cpp stress.cpp)
target_compile_definitions(mobmind-bench PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_include_directories(mobmind-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(mobmind-bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS}
                                                        ${RECAST_INCLUDE_DIR})
target_link_libraries(
  mobmind-bench PRIVATE mobmind_content mobmind_net mobmind_replication mobmind_test_support
 ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY}
                        ${DETOUR_CROWD_LIBRARY} ${DETOUR_TILE_CACHE_LIBRARY} ${DETOUR_LIBRARY} ${RECAST_LIBRARY})
