cmake_minimum_required(VERSION 3.25)
project(mobmind VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Authoritative game-AI server for multiplayer games")

option(MOBMIND_SERVER "Build the server and its tools, not only the client library"
       ${PROJECT_IS_TOP_LEVEL})
option(MOBMIND_TESTS "Build the tests and benchmarks" ${MOBMIND_SERVER})
option(MOBMIND_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

include(cmake/settings.cmake)
include(cmake/groups.cmake)

add_subdirectory(protocol)
if(MOBMIND_SERVER)
  add_subdirectory(server)
  add_subdirectory(client_sample)
endif()
if(MOBMIND_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()
