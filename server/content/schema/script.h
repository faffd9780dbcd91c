#pragma once

// This header reads the [[script]] of a world file, and describes the keys of commands and events.

#include "content/loading/loaded_world.h"
#include "content/schema/vocabulary.h"

namespace mobmind::content {

// This checks each command against the setup, as far as can be done before it runs. Bad input
// throws InputError.
std::vector<ScriptCommand> read_script(std::span<const Node> tables, const WorldSetup& setup,
                                       Vocabulary& names);

// This reads one command and checks its values. The keys that are `filled` later need not be there.
Command read_command(const Node& table, Vocabulary& names,
                     std::span<const std::string_view> filled = {});

std::string_view name_of_command(const Command& command);

// A file writes a command's `weights` as its `archetype`, and its `place` as its `at`.
inline bool is_key_of_files(std::string_view field) {
  return field != "weights" && field != "place";
}

// This reads the keys of one script entry, in TOML, for a world that is running. Bad input throws
// InputError.
Command parse_command(std::string_view text);

// A Signature gives the keys of a command or an event, as lists like "id, at".
struct Signature {
  std::string_view name;
  std::string_view fields;
  std::string_view required;
};
std::vector<Signature> script_signatures();

}  // namespace mobmind::content
