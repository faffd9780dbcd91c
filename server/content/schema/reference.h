#pragma once

// The tables of keys in docs/world-files.md are made here, from the lists that the readers use.

#include "content/schema/keys.h"

namespace mobmind::content {

std::vector<ReferenceTable> key_reference();
// Each Markdown row gives a key, its default, its unit, its values and its meaning.
std::string rows_of(const std::vector<Key>& keys, const std::string& prefix = {});

}  // namespace mobmind::content
