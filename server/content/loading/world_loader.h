#pragma once

// This header is the way into content: it turns a world file, and the level that it names, into a
// LoadedWorld.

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
  // Baked navmeshes are kept here between starts. An empty path keeps none.
  std::filesystem::path cache_dir;
  // This is called with the level's name, the tiles done and the tiles in all. Calls come from any
  // thread, but one at a time.
  std::function<void(const std::string&, std::size_t, std::size_t)> progress;
};

// The folder is $XDG_CACHE_HOME/mobmind, or else ~/.cache/mobmind. It is empty without a home.
std::filesystem::path default_cache_dir();

// The world lacks the mobs and spawners that have no walkable ground, and each of them has a fault.
struct Inspection {
  LoadedWorld world;
  std::vector<std::string> faults;

  // This throws all the faults as one InputError, if there are any.
  void throw_faults() const;
};

// Worlds that one loader reads share their Level, if they ask for the same one and it is still in
// use. The workers must outlive the loader; the worlds need neither.
class WorldLoader {
 public:
  explicit WorldLoader(const Workers& workers, LoadOptions options = {});
  ~WorldLoader();

  // The file is a world or a bare level. Bad input throws InputError. Any thread may call this.
  LoadedWorld load(const std::filesystem::path& file);
  // The texts are the LoadedWorld::texts of an earlier load. Only the level is read from the disk:
  // from where it was then, or else from `level_file`.
  LoadedWorld load_kept(const WorldTexts& texts, const std::filesystem::path& level_file = {});
  // This returns the faults instead of throwing them, so that a level can be drawn even though
  // something is misplaced on it. It also warns of what the file says but cannot mean.
  Inspection inspect(const std::filesystem::path& file);

 private:
  std::unique_ptr<LevelCache> levels_;
};

struct ReloadedRules {
  std::shared_ptr<const Rules> rules;
  // These replace LoadedWorld::files, since the includes may have changed.
  std::vector<std::filesystem::path> files;
  WorldTexts texts;
  // These top-level keys differ from those of the loaded world, and no reload takes them.
  std::vector<std::string> needs_restart;
};

// This checks a whole world file again, and gives its Rules for a world that was made from
// `loaded`. Bad input throws InputError, and so do rules that lack an archetype which `loaded`
// places.
ReloadedRules reload_rules(const std::filesystem::path& file, const LoadedWorld& loaded);

// These read nothing from the disk. The level must be the one that the texts were first used with.
// Both throw InputError.
std::shared_ptr<const Rules> read_kept_rules(const WorldTexts& texts, const Level& level);
LoadedWorld load_kept_on(const WorldTexts& texts, const std::shared_ptr<const Level>& level);

}  // namespace mobmind
