find_package(GTest REQUIRED)
include(GoogleTest)

# mobmind_test(NAME SOURCES ... LIBRARIES ...) makes the program test_NAME.
function(mobmind_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name})
  mobmind_group(test_${name} ${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${ARG_LIBRARIES} mobmind_test_support
                                             GTest::gmock GTest::gtest_main)
  # Optimising the tests themselves would double the build time and gain nothing.
  target_compile_options(test_${name} PRIVATE -O0)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST TEST_PREFIX ${name}.
                       NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

# mobmind_fuzzer(NAME SOURCES ... LIBRARIES ...) makes the libFuzzer program fuzz_NAME.
function(mobmind_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(MOBMIND_FUZZ)
    add_executable(fuzz_${name} ${ARG_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_property(GLOBAL APPEND PROPERTY MOBMIND_FUZZERS fuzz_${name})
  else()
    # Listed in compile_commands.json, so that the linter reads it.
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${ARG_SOURCES})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${ARG_LIBRARIES})
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(geometry/formats)
add_subdirectory(geometry/nav)
add_subdirectory(sim)
add_subdirectory(content)
add_subdirectory(network/transport)
add_subdirectory(network/client)
add_subdirectory(network)
add_subdirectory(store)
add_subdirectory(backend)
add_subdirectory(cluster)
add_subdirectory(cli)
add_subdirectory(conformance)
add_subdirectory(bench)
add_subdirectory(fuzz/levels)
add_subdirectory(fuzz/network)

get_property(fuzzers GLOBAL PROPERTY MOBMIND_FUZZERS)
add_custom_target(fuzzers DEPENDS ${fuzzers})
