#pragma once

// This header decodes the triangles of a glTF primitive.

#include "geometry/formats/gltf/file.h"

namespace mobmind::formats {

struct MeshSize {
  std::size_t vertices = 0;
  std::size_t triangles = 0;
};

// The size comes from the counts that the file declares, and is never less than read_primitive
// gives. Points and lines have no size.
MeshSize size_of_primitive(const GltfFile& file, const Node& primitive);
// The result is in the mesh's own space, and has no layers. The weights are those of its morph
// targets.
Mesh read_primitive(GltfFile& file, const Node& primitive, std::span<const double> weights);

// This refuses, before decoding, a stream that says it is larger than `most`.
Mesh decode_draco(std::string_view bytes, std::uint32_t position_id, MeshSize most);

}  // namespace mobmind::formats
