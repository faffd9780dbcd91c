find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

mobmind_library(runtime)
mobmind_group(mobmind_runtime wire wire/decoding.cpp wire/messages.cpp)
mobmind_group(mobmind_runtime tick tick/gate.cpp tick/journal_player.cpp tick/ledger.cpp
              tick/outcome_log.cpp tick/paced_world.cpp tick/queries.cpp tick/recorder.cpp
              tick/running_world.cpp tick/simulation.cpp tick/ticker.cpp transfer/transfer_log.cpp)
mobmind_group(mobmind_runtime clients clients/access.cpp clients/link_meter.cpp clients/session.cpp
              clients/session_hello.cpp clients/session_requests.cpp worlds/host_registry.cpp
              worlds/queue_memory.cpp worlds/world_stream.cpp)
mobmind_group(mobmind_runtime requests worlds/area_query.cpp worlds/outcome_queue.cpp
              worlds/request_router.cpp)
mobmind_group(mobmind_runtime worlds server.cpp transfer/transfer_router.cpp
              worlds/cluster_placement.cpp worlds/local_placement.cpp worlds/recovery.cpp
              worlds/world_builder.cpp worlds/world_registry.cpp worlds/world_reloads.cpp SELDOM)
mobmind_group(mobmind_runtime http http/http_port.cpp http/http_server.cpp http/level_map.cpp
              http/timeline.cpp SELDOM)
target_compile_definitions(mobmind_runtime PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind_runtime PUBLIC mobmind_cluster mobmind_content mobmind_net
                      mobmind_replication mobmind_store PRIVATE PkgConfig::HTTPLIB)
