#include "content/schema/fields.h"

#include <algorithm>
#include <cfloat>

#include "content/schema/document.h"
#include "content/schema/placement_keys.h"
#include "content/schema/reaction_keys.h"
#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

void check_name(const Node& node, const Vocabulary& names) {
  if (node.key == "archetype") names.archetypes.index_of(node);
  if (node.key == "effect") names.effects.index_of(node);
  if (node.key == "faction") names.factions.index_of(node);
  if (node.key == "group" && !node.text().empty()) names.groups.index_of(node);
  if (node.key == "mode" && !node.text().empty()) names.modes.index_of(node);
}

}  // namespace

void read_field(const Node& node, bool& field, Vocabulary&) { field = node.as_flag(); }

void read_field(const Node& node, float& field, Vocabulary&) {
  field = static_cast<float>(std::clamp<double>(node.as_number(), -FLT_MAX, FLT_MAX));
}

void read_field(const Node& node, std::uint32_t& field, Vocabulary&) {
  field = static_cast<std::uint32_t>(node.as_whole({0, UINT32_MAX}));
}

void read_field(const Node& node, std::uint64_t& field, Vocabulary&) { field = node.as_id(); }
void read_field(const Node& node, Vec3& field, Vocabulary&) { field = node.as_point(); }

void read_field(const Node& node, std::int32_t& field, Vocabulary&) {
  field = static_cast<std::int32_t>(node.whole(INT32_MIN, INT32_MAX));
}

void read_field(const Node& node, Multipliers& field, Vocabulary& names) {
  Keys(names, multiplier_keys, field).read(node);
}

void read_field(const Node& node, std::vector<EntityId>& field, Vocabulary&) {
  const std::size_t most = node.key == "visible_to" ? limits::kVisibleTo : limits::kBatch;
  field.clear();
  for (const Node& item : node.as_list(most)) field.push_back(item.as_id());
}

bool lists(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view first = list.substr(0, list.find(','));
    if (first == name) return true;
    list.remove_prefix(std::min(first.size() + 2, list.size()));
  }
  return false;
}

void read_field(const Node& node, Route& field, Vocabulary& names) {
  field = read_route(node, names);
}

void read_field(const Node& node, std::string& field, Vocabulary& names) {
  check_name(node, names);
  if (node.key == "skill" && !names.attacks.contains(node.text())) names.skills.index_of(node);
  const bool may_be_empty = node.key == "mode" || node.key == "group";
  field = node.key == "text" ? node.as_text(limits::kDialogueBytes)
          : may_be_empty     ? node.as_text(limits::kNameBytes)
                             : node.as_name();
}

void read_field(const Node& node, Name& field, Vocabulary& names) {
  check_name(node, names);
  field = Name(node.as_text(limits::kDialogueBytes));
}

void check_keys(const Node& table, std::span<const std::string_view> fields,
                std::span<const std::string_view> others, std::string_view required,
                std::span<const std::string_view> excused) {
  std::vector<std::string_view> known(fields.begin(), fields.end());
  known.insert(known.end(), others.begin(), others.end());
  refuse_unknown_keys(table, known);
  while (!required.empty()) {
    const std::string_view name = required.substr(0, required.find(','));
    if (std::ranges::count(excused, name) == 0) table.require(name);
    required.remove_prefix(std::min(name.size() + 2, required.size()));
  }
}

}  // namespace mobmind::content
