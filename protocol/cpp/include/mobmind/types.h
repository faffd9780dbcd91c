#pragma once

// These are the schema's tables as plain structs: those that a replica holds, such as Door, and
// those that commands take, such as PlayerUpdate. protocol/codegen writes them.

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mobmind/wire.h"

namespace mobmind::client {

#include "mobmind_types.inc"

}  // namespace mobmind::client
