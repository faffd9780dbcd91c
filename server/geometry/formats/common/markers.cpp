#include "geometry/formats/common/markers.h"

#include <algorithm>

#include "core/text.h"
#include "geometry/formats/common/level_builder.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::formats {

namespace {

// Other properties are the game's own.
constexpr const char* kTextKeys[] = {"archetype", "route", "tag", "effect", "by", "mode"};
constexpr const char* kNumberKeys[] = {"id",     "count", "radius",    "respawn",
                                       "leader", "yaw",   "intensity", "wait"};
constexpr const char* kFlagKeys[] = {"open", "on", "both_ways"};

// A larger id stays text, since a double would round it.
constexpr double kExactBelow = 0x1p53;

// A label is a kind, and the name that follows it.
struct Label {
  MarkerKind kind = MarkerKind::mob;
  std::string_view name;
};

std::optional<Label> split_label(std::string_view text, char separator) {
  const std::size_t end = std::min(text.find(separator), text.size());
  const auto kind = value_named<MarkerKind>(lower_case(trimmed(text.substr(0, end))));
  if (!kind) return std::nullopt;
  return Label{*kind, trimmed(text.substr(std::min(end + 1, text.size())))};
}

// A label reads "mob:ghoul", or "mm_mob_ghoul" for editors that allow no colon.
std::optional<Label> label_in(std::string_view name) {
  name = without_copy_number(trimmed(name));
  if (lower_case(name.substr(0, 3)) == "mm_") return split_label(name.substr(3), '_');
  return name.find(':') == std::string_view::npos ? std::nullopt : split_label(name, ':');
}

// Editors make a new property text unless told otherwise, so "3" and "true" are common.
Properties known_properties(const Properties& properties) {
  Properties known;
  for (const char* key : kTextKeys) {
    if (const auto found = properties.find(key); found != properties.end()) known.insert(*found);
  }
  for (const char* key : kNumberKeys) {
    const auto found = properties.find(key);
    if (found == properties.end()) continue;
    MarkerValue& value = known.insert(*found).first->second;
    if (const auto* text = std::get_if<std::string>(&found->second)) {
      const double number = finite_number(trimmed(*text), fmt::format("`{}`", key));
      if (number < kExactBelow) value = number;
    }
  }
  for (const char* key : kFlagKeys) {
    const auto found = properties.find(key);
    if (found == properties.end()) continue;
    const std::optional<bool> truth = truth_of(found->second);
    if (!truth) refuse("`{}` must be true or false", key);
    known[key] = *truth;
  }
  return known;
}

const std::string* text_of(const Properties& properties, const char* key) {
  const auto found = properties.find(key);
  return found == properties.end() ? nullptr : std::get_if<std::string>(&found->second);
}

}  // namespace

std::optional<MarkerValue> simple_value(const Node& value) {
  if (value.is<bool>()) return value.as_flag();
  if (value.is<double>()) return value.number();
  if (!value.is<std::string>()) return std::nullopt;
  // An empty text is how an editor saves a property that was left unset.
  if (value.text().empty() || value.text().size() > kMaxNameBytes) return std::nullopt;
  return value.text();
}

std::optional<bool> truth_of(const MarkerValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* number = std::get_if<double>(&value)) return *number != 0;
  const std::string word = lower_case(trimmed(std::get<std::string>(value)));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return std::nullopt;
}

bool flag_of(const Node& node) {
  if (!node) return false;
  const std::optional<MarkerValue> value = simple_value(node);
  const std::optional<bool> truth = value ? truth_of(*value) : std::nullopt;
  return truth ? *truth : node.as_flag();
}

std::optional<Marker> marker_for(std::string_view name, std::string_view type,
                                 const Properties& properties) {
  std::optional<Label> label = label_in(name);
  if (!label) label = label_in(type);
  if (properties.contains("mobmind")) {
    const std::string* text = text_of(properties, "mobmind");
    label = text ? split_label(*text, ':') : std::nullopt;
    if (!label) {
      refuse("the property `mobmind` must be one of {}, not {}", value_list(MarkerKind{}),
             text ? quote(*text) : "a number or flag");
    }
  }
  if (!label) return std::nullopt;
  const bool named = !label->name.empty() || label_in(name);
  return make_marker(label->kind, named ? label->name : name, properties);
}

Marker make_marker(MarkerKind kind, std::string_view name, const Properties& properties) {
  Marker marker{.kind = kind,
                .name = std::string(without_copy_number(trimmed(name))),
                .properties = known_properties(properties)};
  const bool has_archetype = kind == MarkerKind::mob || kind == MarkerKind::spawner;
  if (has_archetype || kind == MarkerKind::thing) {
    const char* key = has_archetype ? "archetype" : "tag";
    if (const std::string* given = text_of(properties, key)) marker.name = *given;
  }
  if (has_archetype && marker.name.empty()) {
    refuse("a {0} needs an archetype: name it {0}:NAME, or give it the property `archetype`",
           name_of(kind));
  }
  if (kind == MarkerKind::route && marker.name.empty()) refuse("a route needs a name: route:NAME");
  if (kind == MarkerKind::door && try_number(marker.name)) {
    marker.properties.merge(known_properties({{"id", marker.name}}));
  }
  return marker;
}

void check_points(const Marker& marker) {
  const std::size_t count = marker.points.size();
  if (marker.kind == MarkerKind::route && (count < 2 || count > kMaxFaceCorners)) {
    refuse("a route needs from 2 to {} stops, but this has {}", kMaxFaceCorners, count);
  }
  if (marker.kind == MarkerKind::link && count != 2) {
    refuse("a link needs 2 ends, but this has {}", count);
  }
}

}  // namespace mobmind::formats
