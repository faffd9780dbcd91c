find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

mobmind_library(formats gltf_draco.cpp)
mobmind_group(mobmind_formats common cells.cpp document.cpp encodings.cpp grid.cpp json.cpp
              level_builder.cpp level_files.cpp level_source.cpp markers.cpp obj.cpp polygon.cpp
              scanning.cpp)
mobmind_group(mobmind_formats editors gltf.cpp gltf_file.cpp gltf_mesh.cpp tiled.cpp
              tiled_collision.cpp tiled_data.cpp tiled_map.cpp tiled_markers.cpp tiled_shapes.cpp
              tiled_xml.cpp)
target_link_libraries(mobmind_formats
  PUBLIC mobmind_core
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB ${DRACO_LIBRARY} ${ZSTD_LIBRARY})
