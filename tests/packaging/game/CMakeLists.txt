# Somebody else's project, which takes the client library installed or from a git URL.

cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

if(MOBMIND_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(mobmind GIT_REPOSITORY ${MOBMIND_GIT_URL} GIT_TAG ${MOBMIND_GIT_TAG})
  FetchContent_MakeAvailable(mobmind)
else()
  find_package(mobmind 0.1 REQUIRED)
endif()

add_executable(game main.cpp)
target_link_libraries(game PRIVATE mobmind::client)
