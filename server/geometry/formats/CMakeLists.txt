find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
find_library(MESHOPT_LIBRARY meshoptimizer REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

mobmind_library(formats gltf/draco.cpp)
mobmind_group(mobmind_formats common common/cells.cpp common/encodings.cpp
              grid.cpp common/json.cpp common/level_builder.cpp common/level_files.cpp
              level_source.cpp common/markers.cpp obj.cpp common/polygon.cpp common/scanning.cpp)
mobmind_group(mobmind_formats editors gltf/gltf.cpp gltf/file.cpp gltf/mesh.cpp gltf/meshopt.cpp
              gltf/solids.cpp tiled/tiled.cpp
              tiled/collision.cpp tiled/data.cpp tiled/map.cpp tiled/markers.cpp tiled/shapes.cpp
              tiled/xml.cpp)
target_link_libraries(mobmind_formats
  PUBLIC mobmind_core
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB ${DRACO_LIBRARY}
          ${MESHOPT_LIBRARY} ${ZSTD_LIBRARY})
