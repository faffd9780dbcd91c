#pragma once

#include "content/loading/loaded_world.h"
#include "content/schema/vocabulary.h"

namespace mobmind::content {

// Checks each command against the setup, as far as can be done before it runs. Throws InputError.
std::vector<ScriptCommand> read_script(std::span<const Node> tables, const WorldSetup& setup,
                                       Vocabulary& names);

std::string_view name_of_command(const Command& command);

// The keys of a command or an event, as lists like "id, at".
struct Signature {
  std::string_view name;
  std::string_view fields;
  std::string_view required;
};
std::vector<Signature> script_signatures();

}  // namespace mobmind::content
