mobmind_fuzzer(commands SOURCES commands.cpp LIBRARIES mobmind_runtime)
