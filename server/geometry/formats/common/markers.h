#pragma once

// These rules tell a marker from an ordinary object, for every editor.

#include <string_view>

#include "geometry/formats/common/document.h"
#include "geometry/formats/level_source.h"

namespace mobmind::formats {

// Keys are in lower case.
using Properties = std::map<std::string, MarkerValue>;

// This returns nothing for a list, an object or a long text.
std::optional<MarkerValue> simple_value(const Node& value);
// This finds whether the value says yes or no, however it is typed.
std::optional<bool> truth_of(const MarkerValue& value);
// This does the same for a node. A missing one says no, and any other word is refused.
bool flag_of(const Node& node);

// This returns the marker that an object's `mobmind` property, name or class asks for, with its
// kind, name and properties filled in. Ordinary names such as "Door_01" or "lamp post" ask for
// none.
std::optional<Marker> marker_for(std::string_view name, std::string_view type,
                                 const Properties& properties);
// This does the same for an object whose kind is settled.
Marker make_marker(MarkerKind kind, std::string_view name, const Properties& properties);

// These warnings point out a word that is nearly a marker's kind or, on a marker, one of its
// properties. Both would otherwise be taken for the game's own.
std::vector<std::string> find_misspellings(std::string_view name, std::string_view type,
                                           const Properties& properties, bool is_marker);
std::optional<MarkerKind> misspelt_kind(std::string_view word);

// This refuses a route or a link without the points that it needs.
void check_points(const Marker& marker);

}  // namespace mobmind::formats
