#pragma once

// These limits say what a level file may hold. docs/levels.md lists the same numbers.

#include <cstddef>

namespace mobmind {

// This counts a level's file, and the buffers, tilesets and templates that it names.
inline constexpr std::size_t kMaxLevelBytes = std::size_t{1} << 30;
// JSON and XML take many times their size once parsed.
inline constexpr std::size_t kMaxDocumentBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMaxDocumentValues = 8'000'000;
inline constexpr std::size_t kMaxNamedFiles = 4096;
inline constexpr std::size_t kMaxNesting = 256;
inline constexpr std::size_t kMaxNameBytes = 4096;

inline constexpr std::size_t kMaxTriangles = 20'000'000;
inline constexpr std::size_t kMaxVertices = 30'000'000;
inline constexpr std::size_t kMaxFaceCorners = 4096;
inline constexpr std::size_t kMaxInstances = 2'000'000;
// This counts the morph targets of one glTF primitive whose weight is not 0.
inline constexpr std::size_t kMaxMorphTargets = 64;
inline constexpr std::size_t kMaxMarkers = 200'000;

// This limits the cells along one side of a grid or tile map.
inline constexpr std::size_t kMaxGridSide = 4096;
// Tiles are counted over all of a map's layers, after decompression.
inline constexpr std::size_t kMaxTiles = std::size_t{64} << 20;

// These are in metres, after scaling.
inline constexpr double kMaxLevelCoordinate = 2'000'000;
inline constexpr double kMaxLevelExtent = 65'536;

}  // namespace mobmind
