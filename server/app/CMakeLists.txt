find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

add_executable(mobmind main.cpp check.cpp loading.cpp log.cpp path.cpp segments.cpp sight.cpp
                       simulate.cpp test.cpp tick_lines.cpp)
target_compile_definitions(mobmind PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind PRIVATE mobmind_content CLI11::CLI11 spdlog::spdlog)

find_package(prometheus-cpp REQUIRED CONFIG)
target_sources(mobmind PRIVATE metrics.cpp replay.cpp serve.cpp serve_flags.cpp token.cpp)
target_link_libraries(mobmind PRIVATE mobmind_runtime prometheus-cpp::core)

# The parser runs once, and optimising it would triple the time that this file takes to compile.
# A replay spends its time in the libraries.
set_source_files_properties(main.cpp replay.cpp PROPERTIES COMPILE_OPTIONS -O0)
