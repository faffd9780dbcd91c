#include "content/schema/document.h"

#include <fmt/core.h>

#include <algorithm>

#include "content/schema/fields.h"
#include "content/schema/reaction_keys.h"
#include "content/toml/file_limits.h"
#include "content/toml/toml_file.h"
#include "core/text.h"
#include "core/usual_words.h"
#include "geometry/formats/common/level_files.h"

namespace mobmind::content {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSharedDefinitions[] = {"archetypes", "skills", "effects", "factions"};
constexpr std::string_view kSharedKeys[] = {"version", "include",  "archetypes", "skills",
                                            "effects", "factions", "players"};

constexpr std::string_view kSectionsByName =
    "archetypes, skills, effects, factions, groups, regions";
constexpr std::string_view kMoveUp =
    "as a key of the whole world, it must come before the first [section]";

// This check comes first, since a newer file may have keys that are unknown here.
void check_version(const Node& root) {
  const Node* version = root.find("version");
  if (version != nullptr && version->as_whole({1, 1e9}) > limits::kWorldFileVersion) {
    version->fail(fmt::format("this file needs a newer Mobmind; this one reads version {}",
                              limits::kWorldFileVersion));
  }
}

bool is_top_level_key(std::string_view key) {
  static Vocabulary none;
  static Outline unused;
  static const Keys keys(none, outline_keys, unused);
  return keys.has(key);
}

// These would be taken for a definition, or be missed before anything reads their section.
void refuse_sunken_keys(const Node& table, int depth, bool lacks_level) {
  for (const Node& child : table.children) {
    const bool is_definition = depth == 1 && lists(kSectionsByName, table.key);
    if ((is_definition && !child.is<Node::Table>() && is_top_level_key(child.key)) ||
        (depth > 0 && lacks_level && child.key == "level" && child.is<Node::Table>()) ||
        (depth == 2 && child.key == "include" && !child.is<Node::Table>()))
      child.fail(std::string(kMoveUp));
    if (depth < 2) refuse_sunken_keys(child, depth + 1, lacks_level);
  }
}

void check_shared_keys(const Node& root) {
  for (const Node& child : root.children) {
    if (std::count(std::begin(kSharedKeys), std::end(kSharedKeys), child.key) > 0) continue;
    if (!is_top_level_key(child.key)) root.refuse_keys_but(kSharedKeys);
    child.fail("an included file holds only archetypes, skills, effects, factions and players");
  }
}

// A file may change what it includes, but two that stand side by side would clash by accident.
void check_no_clash(const Node& earlier, const Node& later) {
  for (const std::string_view section : kSharedDefinitions) {
    const Node* old = earlier.find(section);
    for (const Node& definition : definitions_of(later.find(section), limits::kDefinitions)) {
      if (const Node* twin = old != nullptr ? old->find(definition.key) : nullptr) {
        definition.fail(fmt::format("is also defined at {}:{}", *twin->file, twin->line));
      }
    }
  }
}

class Includer {
 public:
  // With `kept`, the included files come from there.
  Includer(std::vector<fs::path>& files, WorldTexts& texts, const WorldTexts* kept = nullptr)
      : files_(files), texts_(texts), kept_(kept) {}

  Node read(const fs::path& file, const std::string& text) {
    Node own = parse_toml(text, file.string());
    check_version(own);
    if (!open_.empty()) check_shared_keys(own);
    files_.push_back(file);
    texts_.push_back({fs::absolute(file).string(), text});
    const Node* names = own.find("include");
    if (names == nullptr) return own;
    open_.push_back(file);
    Node merged;
    for (const Node& name : names->as_texts(limits::kIncludedFiles)) {
      kept_ != nullptr ? include_kept(name, merged) : include(name, merged);
    }
    open_.pop_back();
    merge_into(merged, own);
    return merged;
  }

 private:
  // They were kept in the order of reading, so any other is one that has been included already.
  void include_kept(const Node& name, Node& merged) {
    if (texts_.size() >= kept_->size()) return;
    const WorldText& next = (*kept_)[texts_.size()];
    if (formats::beside(*name.file, name.as_text(limits::kWorldFileBytes)) != next.path) return;
    merge_into(merged, read(next.path, next.text));
  }

  void include(const Node& name, Node& merged) {
    const fs::path file = file_named_by(name);
    const auto is_same = [&](const fs::path& other) {
      std::error_code ignored;
      return fs::equivalent(file, other, ignored);
    };
    if (std::any_of(open_.begin(), open_.end(), is_same)) {
      std::string chain;
      for (const fs::path& link : open_) chain += link.filename().string() + " -> ";
      name.fail("the includes form a cycle: " + chain + file.filename().string());
    }
    if (std::any_of(files_.begin(), files_.end(), is_same)) return;
    if (files_.size() > limits::kIncludedFiles) {
      name.fail(fmt::format("over the limit of {} included files", limits::kIncludedFiles));
    }
    const std::string text = read_text_file(file, limits::kIncludedBytes);
    if ((bytes_ += text.size()) > limits::kIncludedBytes) {
      name.fail(
          fmt::format("the included files are over the limit of {} bytes", limits::kIncludedBytes));
    }
    const Node shared = read(file, text);
    check_no_clash(merged, shared);
    merge_into(merged, shared);
  }

  std::vector<fs::path>& files_;
  WorldTexts& texts_;
  const WorldTexts* kept_;
  // These files are being read, and the outermost comes first.
  std::vector<fs::path> open_;
  std::size_t bytes_ = 0;
};

void move_level(Node& root, const fs::path& level_file) {
  for (Node& section : root.children) {
    if (section.key != "level") continue;
    for (Node& key : section.children) {
      auto* name = std::get_if<std::string>(&key.value);
      if (name != nullptr && key.key == "file") *name = level_file.string();
      if (name != nullptr && key.key == "navmesh") {
        *name = (level_file.parent_path() / fs::path(*name).filename()).string();
      }
    }
  }
}

void read_light(const Node& node, Outline& outline) {
  if (!node.is<Node::List>()) {
    outline.ambient_light = static_cast<float>(node.as_number(kShare));
    return;
  }
  std::vector<Vec2>& curve = outline.clock.daylight;
  for (const Node& entry : node.as_list(limits::kListInArchetype)) {
    if (!entry.is<Node::List>() || entry.children.size() != 2)
      entry.fail_for_not("an hour and a light, as `[6, 0.2]`");
    curve.emplace_back(entry.children[0].as_number({0, 24}), entry.children[1].as_number(kShare));
  }
  if (curve.empty()) node.fail("needs at least one `[hour, light]`");
  std::ranges::stable_sort(curve, {}, [](Vec2 entry) { return entry.x; });
}

void section_keys(Keys& keys, Outline& outline) {
  keys.section("level", outline.level, {"a table", "level"}, "The [level](#level).").required();
  keys.section("archetypes", outline.archetypes, {"tables by name", "archetypes", Form::by_name},
               "The [kinds of mob](#archetypes).");
  keys.section("skills", outline.skills, {"tables by name", "skills", Form::by_name},
               "[Skills](#skills-and-effects) of mobs and players.");
  keys.section("effects", outline.effects, {"tables by name", "effects", Form::by_name},
               "[Effects](#skills-and-effects) that last for a time.");
  keys.section("factions", outline.factions, {"tables by name", "factions", Form::by_name},
               "[Who fights whom](#factions).");
  keys.section("players", outline.players, {"a table", "players"},
               "What all [players](#players) share.");
  keys.section("groups", outline.groups, {"tables by name", "groups", Form::by_name},
               "[Mobs that act as one](#groups).");
  keys.section("rules", outline.rules, {"a list of tables", "world_rule", Form::list},
               "The world's own [rules](#rules).");
  keys.section("routes", outline.routes, {"tables by name", "route", Form::by_name},
               "[Routes](#routes) that several mobs can use.");
  keys.section("mobs", outline.mobs, {"a list of tables", "mobs", Form::list},
               "[Mobs](#mobs) placed one by one.");
  keys.section("spawners", outline.spawners, {"a list of tables", "spawners", Form::list},
               "[Mobs](#spawners) that are placed at random and respawn.");
  keys.section("doors", outline.doors, {"a list of tables", "doors", Form::list},
               "[Doors](#doors).");
  keys.section("obstacles", outline.obstacles, {"a list of tables", "obstacles", Form::list},
               "[Boxes](#obstacles) that nobody walks through.");
  keys.section("regions", outline.regions, {"tables by name", "regions", Form::by_name},
               "[Named boxes](#regions).");
  keys.section("lamps", outline.lamps, {"a list of tables", "lamps", Form::list},
               "[Lamps](#lamps).");
  keys.section("things", outline.things, {"a list of tables", "things", Form::list},
               "[Places](#things) that mobs seek by tag.");
  keys.section("links", outline.links, {"a list of tables", "links", Form::list},
               "[Jumps and ladders](#links).");
  keys.section("script", outline.script, {"a list of tables", "command", Form::list},
               "[Commands](#script) at set times.");
  keys.section("expect", outline.expect, {"a list of tables", "expectation", Form::list},
               "[Checks](#expectations) for `mobmind test`.");
}

}  // namespace

void outline_keys(Keys& keys, Outline& outline) {
  const auto read_earlier = [](const Node&) {};
  keys.custom("version", {"1", "whole", Form::one, Range{1, limits::kWorldFileVersion}},
              "The version of this format. A newer one is refused.", read_earlier)
      .by_default("1");
  keys.custom("include", {"a list of files", "names"}, "[Files of shared definitions](#includes).",
              read_earlier);
  keys.text("name", outline.name, "What clients call this world.").by_default("the file's stem");
  keys.custom("seed", {"a whole number", "id"}, "Decides every random choice.",
              [&outline](const Node& node) { outline.seed = node.as_id(); })
      .by_default(std::to_string(outline.seed));
  keys.whole("tick_rate", outline.tick_rate, {1, limits::kTickRate, "a second"},
             "How often the world steps.");
  keys.number("duration", outline.duration, kDuration, "How long `simulate` and `test` run.");
  keys.custom("ambient_light", {"0 to 1, or a list of `[hour, light]`", "light"},
              "The light where no lamp shines.",
              [&outline](const Node& node) { read_light(node, outline); })
      .by_default("1");
  keys.number("day_length", outline.clock.day_length, {0, 1e8, "s"},
              "The time that 24 hours of the world's clock take. At 0 the clock stands.");
  keys.number("start_hour", outline.clock.start_hour, {0, 24}, "The hour at tick 0.");
  multiply_key(keys, outline.multiply, "Scales every mob.");
  keys.choice("combat", outline.combat,
              "With `host`, attacks are only intents, and the host reports damage and deaths.");
  keys.choice("movement", outline.movement,
              "With `host`, paths are only advice, and the host reports where mobs are.");
  section_keys(keys, outline);
}

void refuse_unknown_keys(const Node& table, std::span<const std::string_view> known) {
  for (const Node& child : table.as_table()) {
    if (std::ranges::count(known, child.key) > 0) continue;
    // A table in braces shares its line with its keys, and so cannot have caught one by accident.
    if (!is_top_level_key(child.key) || child.line == table.line) break;
    const auto usual = usual_meaning(child.key, known);
    const auto meant = usual ? usual : misspelling_of(child.key, known);
    child.origin().fail(fmt::format("unknown key {} in {}; {}{}", quote(child.key), table.path,
                                    kMoveUp,
                                    meant ? "; or did you mean " + quote(*meant) + "?" : ""));
  }
  table.refuse_keys_but(known);
}

Document::Document(const fs::path& file) {
  if (is_level_file(file)) {
    files_.push_back(file);
    texts_.push_back({fs::absolute(file).string()});
  } else {
    root_ = Includer(files_, texts_).read(file, read_text_file(file, limits::kWorldFileBytes));
  }
  read_outline(file);
}

Document::Document(const WorldTexts& texts, const fs::path& level_file) {
  if (texts.empty()) throw InputError("the recording holds no world file");
  const fs::path file = texts.front().path;
  if (is_level_file(file)) {
    files_.push_back(level_file.empty() ? file : level_file);
    texts_ = texts;
  } else {
    root_ = Includer(files_, texts_, &texts).read(file, texts.front().text);
    if (!level_file.empty()) move_level(root_, fs::absolute(level_file));
  }
  read_outline(file);
}

void Document::read_outline(const fs::path& file) {
  if (!is_level_file(file)) {
    refuse_sunken_keys(root_, 0, !root_["level"]);
    Vocabulary none;
    Keys(none, outline_keys, outline_).read(root_);
  }
  if (!outline_.name.empty()) return;
  outline_.name = file.stem().string();
  if (outline_.name.size() > limits::kNameBytes || !is_valid_utf8(outline_.name)) {
    throw InputError(file.string(), 0,
                     fmt::format("a world's name is at most {} bytes of UTF-8; rename the file or "
                                 "set `name` in a world file",
                                 limits::kNameBytes));
  }
}

}  // namespace mobmind::content
