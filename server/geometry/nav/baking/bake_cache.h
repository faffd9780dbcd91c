#pragma once

// This header keeps finished bakes on disk, so that a level starts quickly the second time.

#include <filesystem>

#include "geometry/nav/byte_reader.h"
#include "geometry/nav/search.h"

namespace mobmind::nav {

// The version must rise whenever the file's layout, the bake or the numbering of corners changes.
inline constexpr std::uint32_t kCacheVersion = 3;

using CacheKey = std::array<std::uint64_t, 2>;

// The key covers everything that a bake depends on. Doors and links come after the bake, so editing
// them bakes nothing.
CacheKey bake_key(const LevelSource& source, const NavSpec& spec, float agent_radius);
// This key covers what the landmarks depend on besides.
CacheKey landmark_key(const NavSpec& spec);

struct CachedBake {
  CacheKey key{};
  Patches patches;
  CacheKey landmark_key{};
  std::vector<LandmarkDistances> landmarks;
};

std::vector<std::uint8_t> encode_cache(const CachedBake& bake);
// Any bytes are safe: these throw InputError, naming `file`.
CachedBake decode_cache(Bytes bytes, const std::string& file);
// This reads what follows the magic, version and checksum, since a fuzzer would never get past the
// checksum.
CachedBake decode_cache_body(Bytes body, const std::string& file);
inline constexpr std::size_t kCacheHeaderBytes = 16;

// The cache only saves time, so whatever goes wrong with it is a warning.
std::optional<CachedBake> load_cache(const std::filesystem::path& dir, const CacheKey& key,
                                     std::vector<std::string>& warnings);
void store_cache(const std::filesystem::path& dir, const CachedBake& bake,
                 std::vector<std::string>& warnings);

}  // namespace mobmind::nav
