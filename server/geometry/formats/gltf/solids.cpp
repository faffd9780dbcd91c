#include "geometry/formats/gltf/solids.h"

#include <meshoptimizer.h>

#include "core/random.h"
#include "geometry/union_find.h"

namespace mobmind::formats {

std::vector<bool> find_solid_triangles(std::span<const Mesh> pieces) {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  for (const Mesh& piece : pieces) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    // Adding zero turns -0 into 0, since positions are compared as bytes.
    for (const Vec3 vertex : piece.vertices) vertices.push_back(vertex + 0.F);
    for (const auto& [a, b, c] : piece.triangles)
      triangles.push_back({first + a, first + b, first + c});
  }
  std::vector<std::uint32_t> place(vertices.size());
  UnionFind joined(meshopt_generateVertexRemap(place.data(), nullptr, vertices.size(),
                                               vertices.data(), vertices.size(), sizeof(Vec3)));
  for (const auto& [a, b, c] : triangles) {
    joined.join(place[a], place[b]);
    joined.join(place[a], place[c]);
  }
  std::uint32_t count = 0;
  const std::vector<std::uint32_t> shell_at = joined.number(count);

  struct Shell {
    // A closed shell has each edge once in each direction, so their hashes cancel.
    std::uint64_t open_edges = 0;
    double volume = 0;
  };
  std::vector<Shell> shells(count);
  for (const auto& corners : triangles) {
    Shell& shell = shells[shell_at[place[corners[0]]]];
    for (std::size_t i = 0; i < 3; ++i) {
      const std::uint64_t from = place[corners[i]];
      const std::uint64_t to = place[corners[(i + 1) % 3]];
      shell.open_edges += mix_bits(from << 32 | to) - mix_bits(to << 32 | from);
    }
    const auto at = [&](std::size_t i) { return glm::dvec3(vertices[corners[i]]); };
    shell.volume += glm::dot(at(0), glm::cross(at(1), at(2)));
  }
  std::vector<bool> solid;
  for (const auto& corners : triangles) {
    const Shell& shell = shells[shell_at[place[corners[0]]]];
    solid.push_back(shell.open_edges == 0 && shell.volume > 0);
  }
  return solid;
}

}  // namespace mobmind::formats
