find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

mobmind_library(runtime http.cpp)
mobmind_group(mobmind_runtime wire decoding.cpp messages.cpp)
mobmind_group(mobmind_runtime ticking gate.cpp ledger.cpp outline.cpp queries.cpp recorder.cpp
              rerun.cpp running_world.cpp simulation.cpp ticker.cpp)
mobmind_group(mobmind_runtime sessions access.cpp hub.cpp session.cpp session_requests.cpp)
# What runs once a connection or less often is not worth the time that optimising it takes.
mobmind_group(mobmind_runtime starting foundry.cpp hub_worlds.cpp recovery.cpp server.cpp
              session_hello.cpp OPTIONS -O0)
mobmind_group(mobmind_runtime spanning border.cpp courier.cpp member.cpp OPTIONS -O0)
set_source_files_properties(http.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(mobmind_runtime PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind_runtime PUBLIC mobmind_cluster mobmind_content mobmind_net
                      mobmind_replication mobmind_store PRIVATE PkgConfig::HTTPLIB)
