mobmind_fuzzer(frame_reader SOURCES frame_reader.cpp LIBRARIES mobmind_net)
mobmind_fuzzer(websocket_handshake SOURCES websocket_handshake.cpp LIBRARIES mobmind_net)

# Only the runtime's files on this path: the rest, with the world loader, would double the build.
set(command_path decoding.cpp gate.cpp messages.cpp queries.cpp running_world.cpp)
list(TRANSFORM command_path PREPEND ${PROJECT_SOURCE_DIR}/server/runtime/)
mobmind_fuzzer(commands SOURCES commands.cpp ${command_path}
               LIBRARIES mobmind_replication mobmind_net)
