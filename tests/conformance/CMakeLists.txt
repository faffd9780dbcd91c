# scripts/sdk runs the test itself, which needs the other languages too.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(conformance_driver)
mobmind_group(conformance_driver conformance cpp/acts.cpp cpp/driver.cpp cpp/puppet.cpp cpp/state.cpp)
target_link_libraries(conformance_driver PRIVATE mobmind_client fmt::fmt
                                                 nlohmann_json::nlohmann_json)
target_compile_options(conformance_driver PRIVATE -O0)
set_target_properties(conformance_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                    ${PROJECT_BINARY_DIR}/tests/bin)
