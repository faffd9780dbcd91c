#include "content/loading/level_cache.h"

#include "content/json/json.h"

namespace mobmind {

namespace {

namespace fs = std::filesystem;

// A grid of this many bytes bakes about as fast as its cache would be read.
constexpr std::size_t kTinyGridBytes = 16'384;

template <class... Values>
void append(std::string& key, const Values&... values) {
  ((json::write(key, values), key += ' '), ...);
}

// A file that has changed since it was read is another level.
void append_file(std::string& key, const fs::path& file) {
  std::error_code ignored;
  const auto written = fs::last_write_time(file, ignored).time_since_epoch().count();
  append(key, fs::canonical(file, ignored).string(), std::uint64_t{fs::file_size(file, ignored)},
         static_cast<std::uint64_t>(written));
}

std::string key_of(const SourceSpec& spec) {
  std::string key;
  append_file(key, spec.file);
  append_file(key, spec.navmesh);
  append(key, spec.rows, spec.preset, spec.scale, spec.collision, spec.disabled_flags);
  if (spec.up) append(key, *spec.up);
  if (spec.bounds) append(key, spec.bounds->min, spec.bounds->max);
  for (const Layer& layer : spec.layers) {
    append(key, layer.name, layer.match, layer.blocks_walking, layer.blocks_sight, layer.walkable);
    append(key, layer.cost, layer.area.value_or(~0U));
  }
  return key;
}

std::string key_of(const NavSpec& nav) {
  std::string key;
  append(key, nav.agent_radii, nav.agent_height, nav.max_climb, nav.max_slope, nav.cell_size);
  append(key, nav.auto_links.drop, nav.auto_links.gap);
  for (const auto& [radius, mobility] : nav.special_agents)
    append(key, radius, mobility.moves_on, mobility.walks);
  for (const Box& door : nav.doors) append(key, door.min, door.max);
  for (const Link& link : nav.links) append(key, link.by, link.from, link.to, link.both_ways);
  return key;
}

}  // namespace

std::shared_ptr<const Level> LevelCache::get(
    const SourceSpec& spec, const std::function<NavSpec(const LevelSource&)>& plan) {
  const std::lock_guard lock(mutex_);
  std::erase_if(by_source_, [](const auto& entry) { return entry.second.expired(); });
  const std::string key = key_of(spec);
  std::vector<std::shared_ptr<const Level>> siblings;
  for (auto [entry, end] = by_source_.equal_range(key); entry != end; ++entry) {
    if (auto level = entry->second.lock()) siblings.push_back(std::move(level));
  }

  LevelSource fresh = siblings.empty() ? load_level_source(spec) : LevelSource();
  NavSpec nav = plan(siblings.empty() ? fresh : siblings.front()->source());
  for (const auto& level : siblings) {
    if (key_of(level->nav_spec()) == key_of(nav)) return level;
  }
  if (!siblings.empty()) fresh = siblings.front()->source();
  const bool is_tiny = spec.file.empty() && spec.rows.size() <= kTinyGridBytes;
  auto level = bake(std::move(fresh), std::move(nav), !is_tiny);
  by_source_.emplace(key, level);
  return level;
}

std::shared_ptr<const Level> LevelCache::bake(LevelSource source, NavSpec nav,
                                              bool worth_keeping) const {
  BakeOptions bake;
  if (worth_keeping) bake.cache_dir = options_.cache_dir;
  if (options_.progress) {
    bake.progress = [this, name = source.name](std::size_t done, std::size_t all) {
      options_.progress(name, done, all);
    };
  }
  return std::make_shared<const Level>(std::move(source), std::move(nav), workers_, bake);
}

}  // namespace mobmind
