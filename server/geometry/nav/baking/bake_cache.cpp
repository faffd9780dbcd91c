#include "geometry/nav/baking/bake_cache.h"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace mobmind::nav {
namespace {

namespace fs = std::filesystem;

constexpr std::array<char, 4> kMagic{'M', 'M', 'N', 'C'};
constexpr std::string_view kExtension = ".navcache";
constexpr std::uintmax_t kMaxFileBytes = 2'000'000'000;
// Every edit of a level leaves a file behind, so only those used last are kept.
constexpr std::size_t kMaxFiles = 256;

struct Header {
  std::array<char, 4> magic;
  std::uint32_t version;
  std::uint64_t checksum;
};
static_assert(sizeof(Header) == kCacheHeaderBytes);

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// The hasher takes only types without padding.
class Hasher {
 public:
  template <class... T>
  void add(const T&... values) {
    (add_bytes(&values, sizeof(values)), ...);
  }
  template <class T>
  void add_all(const std::vector<T>& values) {
    add_bytes(values.data(), values.size() * sizeof(T));
  }
  CacheKey key() const {
    const XXH128_hash_t hash = XXH3_128bits(parts_.data(), parts_.size() * sizeof(parts_[0]));
    return {hash.high64, hash.low64};
  }

 private:
  void add_bytes(const void* data, std::size_t size) { parts_.push_back(XXH3_128bits(data, size)); }

  std::vector<XXH128_hash_t> parts_;
};

template <class T>
void append(std::vector<std::uint8_t>& bytes, const T* values, std::size_t count = 1) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values);
  bytes.insert(bytes.end(), first, first + count * sizeof(T));
}

template <class T>
void append_list(std::vector<std::uint8_t>& bytes, const std::vector<T>& values) {
  const auto count = static_cast<std::uint32_t>(values.size());
  append(bytes, &count);
  append(bytes, values.data(), count);
}

template <class T>
std::vector<T> read_list(ByteReader& in) {
  return in.read<T>(in.read<std::uint32_t>());
}

fs::path file_for(const fs::path& dir, const CacheKey& key) {
  return dir / fmt::format("{:016x}{:016x}{}", key[0], key[1], kExtension);
}

[[noreturn]] void fail_with_errno(const fs::path& file) {
  throw InputError(file.string(), 0, std::generic_category().message(errno));
}

std::vector<std::uint8_t> read_file(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw InputError(path.string(), 0, error.message());
  if (size > kMaxFileBytes) throw InputError(path.string(), 0, "it is too large");
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail_with_errno(path);
  std::vector<std::uint8_t> bytes(size);
  if (size > 0) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

// Another server that starts meanwhile sees the whole file or none. A power cut may leave a torn
// one, which its checksum gives away.
void write_atomically(const fs::path& path, Bytes bytes) {
  std::string draft = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) fail_with_errno(path);
  std::FILE* file = fdopen(descriptor, "wb");
  bool done = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  done &= (file != nullptr ? std::fclose(file) : close(descriptor)) == 0;
  std::error_code ignored;
  fs::permissions(draft, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add,
                  ignored);
  if (done && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  fs::remove(draft, ignored);
  errno = cause;
  fail_with_errno(path);
}

// Drafts that a killed process left behind count too.
bool is_cache_file(const std::string& name) {
  constexpr std::size_t kDigits = 32;
  return name.find_first_not_of("0123456789abcdef") == kDigits &&
         name.compare(kDigits, kExtension.size(), kExtension) == 0;
}

void drop_old_files(const fs::path& dir) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator it(dir, error), end; it != end; it.increment(error)) {
    if (is_cache_file(it->path().filename())) files.emplace_back(it->last_write_time(error), *it);
  }
  std::sort(files.rbegin(), files.rend());
  for (std::size_t i = kMaxFiles; i < files.size(); ++i) fs::remove(files[i].second, error);
}

}  // namespace

CacheKey bake_key(const LevelSource& source, const NavSpec& spec, float agent_radius) {
  Hasher hasher;
  hasher.add(kCacheVersion, agent_radius, spec.agent_height, spec.max_climb, spec.max_slope,
             spec.cell_size);
  hasher.add(source.bounds, source.clip.has_value(), source.clip.value_or(Box{}), source.tile_size);
  hasher.add_all(source.mesh.vertices);
  hasher.add_all(source.mesh.triangles);
  hasher.add_all(source.mesh.layers);
  for (const Layer& layer : source.layers)
    hasher.add(layer.blocks_walking, layer.walkable, layer.cost == source.layers[0].cost);
  return hasher.key();
}

CacheKey landmark_key(const NavSpec& spec) {
  Hasher hasher;
  hasher.add(spec.auto_links);
  hasher.add_all(spec.doors);
  for (const Link& link : spec.links) hasher.add(link.from, link.to);
  return hasher.key();
}

std::vector<std::uint8_t> encode_cache(const CachedBake& bake) {
  std::vector<std::uint8_t> bytes(sizeof(Header));
  append(bytes, &bake.key);
  append(bytes, &bake.patches.origin);
  append_list(bytes, bake.patches.patches);
  append_list(bytes, bake.patches.corners);
  append_list(bytes, bake.patches.details);
  append(bytes, &bake.landmark_key);
  append_list(bytes, bake.landmarks);
  const Bytes body = Bytes(bytes).subspan(sizeof(Header));
  const Header header{kMagic, kCacheVersion, XXH3_64bits(body.data(), body.size())};
  std::memcpy(bytes.data(), &header, sizeof(header));
  return bytes;
}

CachedBake decode_cache(Bytes bytes, const std::string& file) {
  ByteReader in(bytes, file);
  const auto header = in.read<Header>();
  in.require(header.magic == kMagic, "it is not a cached navmesh");
  in.require(header.version == kCacheVersion, "it is from another version");
  in.require(header.checksum == XXH3_64bits(in.rest().data(), in.rest().size()),
             "its checksum is wrong");
  return decode_cache_body(in.rest(), file);
}

CachedBake decode_cache_body(Bytes body, const std::string& file) {
  ByteReader in(body, file);
  CachedBake bake;
  bake.key = in.read<CacheKey>();
  bake.patches.origin = in.read<Vec3>();
  bake.patches.patches = read_list<Patch>(in);
  bake.patches.corners = read_list<Vec3>(in);
  bake.patches.details = read_list<Triangle>(in);
  bake.landmark_key = in.read<CacheKey>();
  bake.landmarks = read_list<LandmarkDistances>(in);
  in.require(in.rest().empty(), "it is longer than its counts say");
  require_sound(bake.patches, file);
  for (const LandmarkDistances& distances : bake.landmarks) {
    const auto in_range = [](float distance) { return distance >= 0 && distance < 1e12F; };
    in.require(std::all_of(distances.begin(), distances.end(), in_range),
               "a distance is out of range");
  }
  return bake;
}

std::optional<CachedBake> load_cache(const fs::path& dir, const CacheKey& key,
                                     std::vector<std::string>& warnings) {
  const fs::path file = file_for(dir, key);
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  try {
    CachedBake bake = decode_cache(read_file(file), file.string());
    if (bake.key != key) throw InputError(file.string(), 0, "it belongs to another level");
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return bake;
  } catch (const InputError& error) {
    warnings.push_back(fmt::format("the cached navmesh is baked again: {}", error.what()));
    return {};
  }
}

void store_cache(const fs::path& dir, const CachedBake& bake, std::vector<std::string>& warnings) {
  try {
    std::error_code error;
    fs::create_directories(dir, error);
    if (error) throw InputError(dir.string(), 0, error.message());
    write_atomically(file_for(dir, bake.key), encode_cache(bake));
    drop_old_files(dir);
  } catch (const InputError& error) {
    warnings.push_back(fmt::format("the navmesh is not cached: {}", error.what()));
  }
}

}  // namespace mobmind::nav
