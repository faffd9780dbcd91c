mobmind_fuzzer(frame_reader SOURCES frame_reader.cpp LIBRARIES mobmind_net)
mobmind_fuzzer(websocket_handshake SOURCES websocket_handshake.cpp LIBRARIES mobmind_net)
mobmind_fuzzer(commands SOURCES commands.cpp LIBRARIES mobmind_runtime)
mobmind_fuzzer(unpacker SOURCES unpacker.cpp LIBRARIES mobmind_client)
