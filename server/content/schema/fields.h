#pragma once

// These functions read the fields of commands and events, whose keys are their MOBMIND_FIELDS. Each
// throws InputError for bad input.

#include <optional>
#include <vector>

#include "content/schema/vocabulary.h"
#include "core/inline_vector.h"
#include "core/limits.h"
#include "sim/api/commands.h"

namespace mobmind::content {

void read_field(const Node& node, bool& field, Vocabulary& names);
void read_field(const Node& node, float& field, Vocabulary& names);
void read_field(const Node& node, std::uint32_t& field, Vocabulary& names);
void read_field(const Node& node, std::uint64_t& field, Vocabulary& names);
void read_field(const Node& node, Vec3& field, Vocabulary& names);
void read_field(const Node& node, std::int32_t& field, Vocabulary& names);
void read_field(const Node& node, Multipliers& field, Vocabulary& names);
void read_field(const Node& node, std::vector<EntityId>& field, Vocabulary& names);
void read_field(const Node& node, Route& field, Vocabulary& names);
// An archetype, effect or faction must exist, and so must a command's skill.
void read_field(const Node& node, std::string& field, Vocabulary& names);
void read_field(const Node& node, Name& field, Vocabulary& names);

template <NamedEnum T>
void read_field(const Node& node, T& field, Vocabulary&) {
  field = static_cast<T>(node.as_one_of(kValueNames<T>));
}

template <class T>
void read_field(const Node& node, std::optional<T>& field, Vocabulary& names) {
  read_field(node, field.emplace(), names);
}

template <std::size_t Capacity>
void read_field(const Node& node, InlineVector<Vec3, Capacity>& field, Vocabulary&) {
  for (const Node& item : node.as_list(Capacity)) field.push_back(item.as_point());
}

// This says whether a list like "id, at" has the name.
bool lists(std::string_view list, std::string_view name);

// `required` is a list of names like kRequired.
void check_keys(const Node& table, std::span<const std::string_view> fields,
                std::span<const std::string_view> others, std::string_view required,
                std::span<const std::string_view> excused = {});

template <class T>
void read_field(const Node& node, std::vector<T>& field, Vocabulary& names);

template <HasFields T>
void read_fields(const Node& table, T& object, Vocabulary& names) {
  for_each_field(object, [&](std::string_view key, auto& field) {
    if (const Node* node = table.find(key)) read_field(*node, field, names);
  });
}

template <class T>
constexpr std::string_view required_in() {
  if constexpr (requires { T::kRequired; }) {
    return T::kRequired;
  } else if constexpr (std::is_same_v<T, command::MobPosition>) {
    return "mob, at";
  } else {
    return T::kFieldList;
  }
}

template <class T>
void read_field(const Node& node, std::vector<T>& field, Vocabulary& names) {
  for (const Node& table : node.as_list(limits::kBatch)) {
    check_keys(table, kFieldNames<T>, {}, required_in<T>());
    read_fields(table, field.emplace_back(), names);
  }
}

}  // namespace mobmind::content
