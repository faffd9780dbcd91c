# Read by find_package(mobmind). Gives mobmind::client, and mobmind::wire for the schema alone.

include(CMakeFindDependencyMacro)
find_dependency(FlatBuffers CONFIG)
find_dependency(OpenSSL)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/mobmind-targets.cmake)
