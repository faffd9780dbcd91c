find_package(PkgConfig REQUIRED)
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET libnats)

mobmind_library(cluster)
mobmind_group(mobmind_cluster cluster broker.cpp json.cpp lease.cpp log_entry.cpp node.cpp
              placement.cpp registry.cpp settings.cpp stream_archive.cpp SELDOM)
target_link_libraries(mobmind_cluster PUBLIC mobmind_store PRIVATE PkgConfig::NATS)
