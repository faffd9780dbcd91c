find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp REQUIRED CONFIG)
find_package(spdlog REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

add_executable(mobmind)
mobmind_group(mobmind entry main.cpp log.cpp SELDOM)
mobmind_group(mobmind tools check.cpp loading.cpp path.cpp segments.cpp sight.cpp simulate.cpp
              test.cpp tick_lines.cpp SELDOM)
mobmind_group(mobmind serving agones.cpp cluster_flags.cpp credentials.cpp metrics.cpp replay.cpp
              serve.cpp serve_flags.cpp token.cpp SELDOM)
target_compile_definitions(mobmind PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind PRIVATE mobmind_runtime CLI11::CLI11 PkgConfig::HTTPLIB
                                      nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog)
