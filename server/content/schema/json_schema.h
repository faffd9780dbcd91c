#pragma once

// Editors complete and check world files with a JSON Schema, which is made from the lists of keys.

#include <string>

namespace mobmind::content {

// This is the text of worlds/world.schema.json. It accepts every file that loads, and cannot judge
// what needs the whole world, such as whether a name is defined.
std::string world_json_schema();

}  // namespace mobmind::content
