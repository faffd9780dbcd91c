foreach(name text_level gltf tiled)
  mobmind_fuzzer(${name} SOURCES ${name}.cpp load_in_memory.cpp LIBRARIES mobmind_formats)
endforeach()
mobmind_fuzzer(navmesh SOURCES navmesh.cpp
               LIBRARIES mobmind_nav mobmind_formats mobmind_test_support)
