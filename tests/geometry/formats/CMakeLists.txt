mobmind_test(formats
  SOURCES gltf_test.cpp level_fixture.cpp real_levels_test.cpp text_formats_test.cpp tiled_test.cpp
  LIBRARIES mobmind_formats)
target_link_libraries(test_formats PRIVATE meshoptimizer)
