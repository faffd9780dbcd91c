#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include "geometry/formats/common/refusal.h"
#include "geometry/formats/gltf/mesh.h"

namespace mobmind::formats {

namespace {

[[noreturn]] void refuse_damage() { refuse("the Draco data is damaged or cut short"); }

// The decoder allocates for whatever counts the stream starts with, so they are read here first.
MeshSize declared_size(draco::DecoderBuffer buffer) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) refuse_damage();
  if (header.encoder_type != draco::TRIANGULAR_MESH) refuse("the Draco data is not a mesh");
  if (header.version_major != 2 || header.version_minor != 2) {
    refuse("Draco bitstream {}.{} is not supported; glTF uses 2.2", header.version_major,
           header.version_minor);
  }
  buffer.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
  draco::GeometryMetadata metadata;
  if ((header.flags & METADATA_FLAG_MASK) != 0 &&
      !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) {
    refuse_damage();
  }
  std::uint8_t traversal = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  const bool sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
  if ((!sequential && !buffer.Decode(&traversal)) || !draco::DecodeVarint(&first, &buffer) ||
      !draco::DecodeVarint(&second, &buffer)) {
    refuse_damage();
  }
  return sequential ? MeshSize{second, first} : MeshSize{first, second};
}

std::unique_ptr<draco::Mesh> decode(draco::DecoderBuffer buffer) {
  try {
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (result.ok()) return std::move(result).value();
  } catch (const std::exception&) {
    // A false count further in ends as bad_alloc or length_error.
  }
  refuse_damage();
}

}  // namespace

Mesh decode_draco(std::string_view bytes, std::uint32_t position_id, MeshSize most) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  const MeshSize declared = declared_size(buffer);
  if (declared.triangles > most.triangles ||
      declared.vertices > std::max(most.vertices, 3 * declared.triangles)) {
    refuse("the Draco data has {} triangles and {} vertices, more than its accessors say",
           declared.triangles, declared.vertices);
  }
  const std::unique_ptr<draco::Mesh> decoded = decode(buffer);
  const int slot = decoded->GetAttributeIdByUniqueId(position_id);
  draco::PointAttribute* positions = slot < 0 ? nullptr : decoded->attribute(slot);
  if (positions == nullptr || positions->num_components() != 3) {
    refuse("the Draco data has no positions");
  }
  // The glTF accessor says whether the values are normalized, whatever the stream says.
  positions->set_normalized(false);
  const std::size_t points = decoded->num_points();
  if (!positions->is_mapping_identity() && positions->indices_map_size() < points) refuse_damage();

  Mesh mesh;
  mesh.vertices.resize(points);
  for (std::uint32_t i = 0; i < points; ++i) {
    const draco::AttributeValueIndex index = positions->mapped_index(draco::PointIndex(i));
    if (index.value() >= positions->size() ||
        !positions->ConvertValue<float>(index, 3, &mesh.vertices[i].x)) {
      refuse_damage();
    }
  }
  for (std::uint32_t i = 0; i < decoded->num_faces(); ++i) {
    const draco::Mesh::Face& face = decoded->face(draco::FaceIndex(i));
    if (std::max({face[0].value(), face[1].value(), face[2].value()}) >= points) refuse_damage();
    mesh.triangles.push_back({face[0].value(), face[1].value(), face[2].value()});
  }
  return mesh;
}

}  // namespace mobmind::formats
