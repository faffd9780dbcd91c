#pragma once

// This header reads a world file and its includes into one tree, and finds its sections.

#include <filesystem>
#include <vector>

#include "content/loading/world_text.h"
#include "content/schema/keys.h"

namespace mobmind::content {

// The Outline holds the top-level keys of a world file. A section that the file lacks is null.
struct Outline {
  std::string name;
  std::uint64_t seed = WorldSetup().seed;
  std::uint32_t tick_rate = static_cast<std::uint32_t>(WorldSetup().tick_rate);
  double duration = 10;
  float ambient_light = WorldSetup().ambient_light;
  DayClock clock;
  Multipliers multiply;
  Authority combat = Authority::server;
  Authority movement = Authority::server;

  const Node* level = nullptr;
  const Node* archetypes = nullptr;
  const Node* skills = nullptr;
  const Node* effects = nullptr;
  const Node* factions = nullptr;
  const Node* players = nullptr;
  const Node* groups = nullptr;
  const Node* rules = nullptr;
  const Node* routes = nullptr;
  const Node* mobs = nullptr;
  const Node* spawners = nullptr;
  const Node* doors = nullptr;
  const Node* lamps = nullptr;
  const Node* things = nullptr;
  const Node* obstacles = nullptr;
  const Node* regions = nullptr;
  const Node* links = nullptr;
  const Node* script = nullptr;
  const Node* expect = nullptr;
};

void outline_keys(Keys& keys, Outline& outline);
// This throws InputError for a key that the table does not take. It points out a top-level key that
// was written below a [section] by mistake.
void refuse_unknown_keys(const Node& table, std::span<const std::string_view> known);

// A Document is a world file with its includes merged in. A bare level file has an empty outline.
class Document {
 public:
  // Bad input throws InputError.
  explicit Document(const std::filesystem::path& file);
  // This reads the texts() of an earlier document instead of the disk. A `level_file` that is not
  // empty stands in for the one that they name, and a `navmesh` file is then looked for beside it.
  explicit Document(const WorldTexts& texts, const std::filesystem::path& level_file = {});
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  bool is_bare_level() const { return outline_.level == nullptr; }
  const Outline& outline() const { return outline_; }
  // The file itself comes first.
  const std::vector<std::filesystem::path>& files() const { return files_; }
  const WorldTexts& texts() const { return texts_; }
  const Node& root() const { return root_; }

 private:
  void read_outline(const std::filesystem::path& file);

  Node root_;
  Outline outline_;
  std::vector<std::filesystem::path> files_;
  WorldTexts texts_;
};

inline std::span<const Node> entries_of(const Node* list, std::size_t most) {
  return list != nullptr ? list->as_list(most) : std::span<const Node>();
}

inline std::span<const Node> definitions_of(const Node* table, std::size_t most) {
  return table != nullptr ? table->as_definitions(most) : std::span<const Node>();
}

}  // namespace mobmind::content
