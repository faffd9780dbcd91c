#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "content/loading/loaded_world.h"
#include "core/parallel.h"

namespace mobmind {

class LevelCache;

struct LoadOptions {
  // Where baked navmeshes are kept between starts. Empty keeps none.
  std::filesystem::path cache_dir;
  // Called with the level's name, tiles done and tiles in all, from any thread but one at a time.
  std::function<void(const std::string&, std::size_t, std::size_t)> progress;
};

// $XDG_CACHE_HOME/mobmind, or else ~/.cache/mobmind. Empty where there is no home.
std::filesystem::path default_cache_dir();

// A world without the mobs and spawners that have no walkable ground, and a fault for each of them.
struct Inspection {
  LoadedWorld world;
  std::vector<std::string> faults;

  // As one InputError, if there are any.
  void throw_faults() const;
};

// Worlds that one loader reads share their Level, if they ask for the same one and it is still in
// use. The workers must outlive the loader; the worlds need neither.
class WorldLoader {
 public:
  explicit WorldLoader(const Workers& workers, LoadOptions options = {});
  ~WorldLoader();

  // A world file or a bare level file. Throws InputError. Any thread may call it.
  LoadedWorld load(const std::filesystem::path& file);
  // From the LoadedWorld::texts of an earlier load. Only the level is read from the disk: from
  // where it was then, or else from `level_file`.
  LoadedWorld load_kept(const WorldTexts& texts, const std::filesystem::path& level_file = {});
  // For drawing a level even though something is misplaced on it.
  Inspection inspect(const std::filesystem::path& file);

 private:
  std::unique_ptr<LevelCache> levels_;
};

struct ReloadedRules {
  std::shared_ptr<const Rules> rules;
  // As LoadedWorld::files, since the includes may have changed.
  std::vector<std::filesystem::path> files;
  WorldTexts texts;
};

// Reads only the Rules of a world file again, for a world that runs on `level`. Throws InputError.
ReloadedRules reload_rules(const std::filesystem::path& file, const Level& level);

// These read nothing from the disk. The level must be the one that the texts were first used with.
// Both throw InputError.
std::shared_ptr<const Rules> read_kept_rules(const WorldTexts& texts, const Level& level);
LoadedWorld load_kept_on(const WorldTexts& texts, const std::shared_ptr<const Level>& level);

}  // namespace mobmind
