foreach(name text_level gltf tiled)
  mobmind_fuzzer(${name} SOURCES ${name}.cpp load_in_memory.cpp LIBRARIES mobmind_formats)
endforeach()
mobmind_fuzzer(navmesh SOURCES navmesh.cpp
               LIBRARIES mobmind_nav mobmind_formats mobmind_test_support)

# The parser is compiled in from its headers, so that the fuzzer sees its branches and its asserts.
set(toml_dir ${PROJECT_SOURCE_DIR}/server/content/toml)
mobmind_fuzzer(toml SOURCES toml.cpp ${toml_dir}/toml_file.cpp ${toml_dir}/toml_guard.cpp
               LIBRARIES mobmind_formats)
