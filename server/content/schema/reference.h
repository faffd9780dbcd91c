#pragma once

#include "content/schema/keys.h"

namespace mobmind::content {

// Every key of a world file, for docs/world-files.md.
std::vector<ReferenceTable> key_reference();

}  // namespace mobmind::content
