#pragma once

// The tables of keys in docs/world-files.md are made here, from the lists that the readers use.

#include "content/schema/keys.h"

namespace mobmind::content {

std::vector<ReferenceTable> key_reference();

}  // namespace mobmind::content
