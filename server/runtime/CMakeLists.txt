find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

mobmind_library(runtime http/http_server.cpp)
mobmind_group(mobmind_runtime wire wire/decoding.cpp wire/messages.cpp)
mobmind_group(mobmind_runtime ticking tick/gate.cpp tick/ledger.cpp http/level_map.cpp tick/queries.cpp tick/recorder.cpp
              tick/journal_player.cpp tick/running_world.cpp tick/simulation.cpp tick/ticker.cpp)
mobmind_group(mobmind_runtime sessions clients/access.cpp worlds/hub.cpp clients/session.cpp clients/session_requests.cpp)
# What runs once a connection or less often is not worth the time that optimising it takes.
mobmind_group(mobmind_runtime starting worlds/world_builder.cpp worlds/hub_worlds.cpp worlds/recovery.cpp server.cpp
              clients/session_hello.cpp OPTIONS -O0)
mobmind_group(mobmind_runtime spanning transfer/transfer_log.cpp transfer/transfer_router.cpp worlds/cluster_placement.cpp OPTIONS -O0)
set_source_files_properties(http/http_server.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(mobmind_runtime PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind_runtime PUBLIC mobmind_cluster mobmind_content mobmind_net
                      mobmind_replication mobmind_store PRIVATE PkgConfig::HTTPLIB)
