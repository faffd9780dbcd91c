#include "geometry/formats/gltf/meshopt.h"

#include <meshoptimizer.h>

#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"

namespace mobmind::formats {

namespace {

void undo_filter(std::string_view filter, std::string& bytes, std::size_t count,
                 std::size_t stride) {
  if (filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "OCTAHEDRAL" && stride <= 8) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (!filter.empty() && filter != "NONE") {
    refuse("the meshopt filter {} is not supported for elements of {} bytes", quote(filter),
           stride);
  }
}

}  // namespace

std::string decode_meshopt(const Node& extension, std::string_view packed, std::size_t most_bytes) {
  const auto count = static_cast<std::size_t>(extension.require("count").whole(0, kMaxLevelBytes));
  const auto stride = static_cast<std::size_t>(extension.require("byteStride").whole(2, 256));
  const std::string_view mode = extension.require("mode").text();
  const bool holds_vertices = mode == "ATTRIBUTES";
  const bool holds_indices = mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0);
  // The library asserts these instead of checking them.
  if (holds_vertices ? stride % 4 != 0 : !holds_indices || (stride != 2 && stride != 4)) {
    refuse("the meshopt mode {} cannot hold {} elements of {} bytes", quote(mode), count, stride);
  }
  if (count * stride > most_bytes) {
    refuse("the meshopt data expands past the limit of {} bytes", kMaxLevelBytes);
  }
  // No meshopt stream packs tighter than this, so a false count takes no memory.
  constexpr std::size_t kBestRatio = 1024;
  if (count * stride > packed.size() * kBestRatio)
    refuse("the meshopt data is damaged or cut short");
  std::string bytes(count * stride, '\0');
  const auto* from = reinterpret_cast<const unsigned char*>(packed.data());
  const int status =
      holds_vertices ? meshopt_decodeVertexBuffer(bytes.data(), count, stride, from, packed.size())
      : mode == "INDICES"
          ? meshopt_decodeIndexSequence(bytes.data(), count, stride, from, packed.size())
          : meshopt_decodeIndexBuffer(bytes.data(), count, stride, from, packed.size());
  if (status == -1) {
    refuse(
        "the meshopt data is damaged, or of a newer version; export with EXT_meshopt_compression");
  }
  if (status != 0) refuse("the meshopt data is damaged or cut short");
  if (holds_vertices) undo_filter(extension["filter"].text(), bytes, count, stride);
  return bytes;
}

}  // namespace mobmind::formats
