#pragma once

// This header reads a `then`: script commands with selectors in place of ids.

#include "content/schema/reaction_keys.h"

namespace mobmind::content {

// This says what an action may write in a key, besides what a script may: a selector for an entity,
// a selector or a place for a point, and a range for seconds.
enum class Gap : std::uint8_t { none, entity, point, seconds };
Gap gap_in(std::string_view verb, std::string_view key);

// It returns null for an empty list. Bad input throws InputError.
Actions read_actions(const Node& list, Holder holder, Vocabulary& names,
                     std::string_view region = {});

}  // namespace mobmind::content
