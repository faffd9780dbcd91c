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
constexpr std::string_view kTextKeys[] = {"archetype", "route", "tag", "effect", "by", "mode"};
constexpr std::string_view kNumberKeys[] = {"id",     "count", "radius",    "respawn",
                                            "leader", "yaw",   "intensity", "wait"};
constexpr std::string_view kFlagKeys[] = {"open", "on", "both_ways"};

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
  for (const std::string_view key : kTextKeys) {
    if (const auto found = properties.find(std::string(key)); found != properties.end())
      known.insert(*found);
  }
  for (const std::string_view key : kNumberKeys) {
    const auto found = properties.find(std::string(key));
    if (found == properties.end()) continue;
    MarkerValue& value = known.insert(*found).first->second;
    if (const auto* text = std::get_if<std::string>(&found->second)) {
      const double number = finite_number(trimmed(*text), fmt::format("`{}`", key));
      if (number < kExactBelow) value = number;
    }
  }
  for (const std::string_view key : kFlagKeys) {
    const auto found = properties.find(std::string(key));
    if (found == properties.end()) continue;
    const std::optional<bool> truth = truth_of(found->second);
    if (!truth) refuse("`{}` must be true or false", key);
    known[found->first] = *truth;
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

std::optional<MarkerKind> misspelt_kind(std::string_view word) {
  const auto kind = misspelling_of(trimmed(word), kValueNames<MarkerKind>);
  return kind ? value_named<MarkerKind>(*kind) : std::nullopt;
}

std::vector<std::string> find_misspellings(std::string_view name, std::string_view type,
                                           const Properties& properties, bool is_marker) {
  std::vector<std::string> warnings;
  const auto check_keys = [&](std::span<const std::string_view> keys) {
    for (const auto& property : properties) {
      const auto meant = misspelling_of(property.first, keys);
      if (!meant || properties.contains(std::string(*meant))) continue;
      warnings.push_back(fmt::format("the property {} is ignored; did you mean {}?",
                                     quote(property.first), quote(*meant)));
    }
  };
  if (is_marker) {
    check_keys(kTextKeys);
    check_keys(kNumberKeys);
    check_keys(kFlagKeys);
    return warnings;
  }
  check_keys(std::array<std::string_view, 1>{"mobmind"});
  for (const std::string_view label : {without_copy_number(trimmed(name)), type}) {
    const bool prefixed = lower_case(label.substr(0, 3)) == "mm_";
    const std::string_view rest = label.substr(prefixed ? 3 : 0);
    const std::size_t end = rest.find(prefixed ? '_' : ':');
    const auto kind = prefixed || end != std::string_view::npos ? misspelt_kind(rest.substr(0, end))
                                                                : std::nullopt;
    if (kind)
      warnings.push_back(
          fmt::format("{} makes no marker; did you mean {}?", quote(label), quote(name_of(*kind))));
  }
  return warnings;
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
