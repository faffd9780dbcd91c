#pragma once

// This header reads a `then`: script commands with selectors in place of ids.

#include "content/schema/reaction_keys.h"

namespace mobmind::content {

// It returns null for an empty list. Bad input throws InputError.
Actions read_actions(const Node& list, Holder holder, Vocabulary& names,
                     std::string_view region = {});

}  // namespace mobmind::content
