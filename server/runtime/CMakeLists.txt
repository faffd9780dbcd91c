find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

mobmind_library(
  runtime access.cpp decoding.cpp foundry.cpp gate.cpp http.cpp hub.cpp ledger.cpp messages.cpp
  outline.cpp queries.cpp running_world.cpp server.cpp session.cpp session_hello.cpp
  session_requests.cpp ticker.cpp)
target_compile_definitions(mobmind_runtime PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind_runtime PUBLIC mobmind_content mobmind_net mobmind_replication
                      PRIVATE PkgConfig::HTTPLIB)
# What runs once a connection or less often is not worth the time that optimising it takes.
set_source_files_properties(foundry.cpp http.cpp server.cpp session_hello.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
