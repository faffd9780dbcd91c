# Each folder links only folders listed above it.
add_subdirectory(core)
add_subdirectory(geometry)
add_subdirectory(sim)
add_subdirectory(content)
add_subdirectory(net)
add_subdirectory(replication)
add_subdirectory(runtime)
add_subdirectory(app)
