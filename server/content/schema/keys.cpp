#include "content/schema/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "content/schema/document.h"
#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

Key& worded(Key& key, std::string fallback, std::string_view unit = {}) {
  key.fallback = std::move(fallback);
  key.unit = unit;
  return key;
}

Values in_range(std::string_view shape, const Range& range, std::string_view more_words = {}) {
  return {.words = range.describe().append(more_words), .shape = shape, .range = range};
}

}  // namespace

Key& Keys::custom(Text name, Values values, Text meaning, Reader reader) {
  known_.push_back(name);
  return keys_.emplace_back(Key{
      .name = name, .meaning = meaning, .values = std::move(values), .read = std::move(reader)});
}

Key& Keys::number(Text name, float& field, Range range, Text meaning) {
  const auto reader = [&field, range](const Node& node) {
    field = static_cast<float>(node.as_number(range));
  };
  return worded(custom(name, in_range("number", range), meaning, reader), fmt::format("{}", field),
                range.unit);
}

Key& Keys::number(Text name, double& field, Range range, Text meaning) {
  const auto reader = [&field, range](const Node& node) { field = node.as_number(range); };
  return worded(custom(name, in_range("number", range), meaning, reader), fmt::format("{}", field),
                range.unit);
}

Key& Keys::number(Text name, std::optional<float>& field, Range range, Text meaning) {
  const auto reader = [&field, range](const Node& node) {
    field = static_cast<float>(node.as_number(range));
  };
  return worded(custom(name, in_range("number", range), meaning, reader), "", range.unit);
}

Key& Keys::whole(Text name, std::uint32_t& field, Range range, Text meaning) {
  const auto reader = [&field, range](const Node& node) {
    field = static_cast<std::uint32_t>(node.as_whole(range));
  };
  return worded(custom(name, in_range("whole", range), meaning, reader), std::to_string(field),
                range.unit);
}

Key& Keys::whole(Text name, std::optional<std::uint32_t>& field, Range range, Text meaning) {
  return custom(name, in_range("whole", range), meaning, [&field, range](const Node& node) {
    field = static_cast<std::uint32_t>(node.as_whole(range));
  });
}

Key& Keys::whole(Text name, std::optional<std::int32_t>& field, Text meaning) {
  return custom(name, {"a whole number", "whole"}, meaning, [&field](const Node& node) {
    field = static_cast<std::int32_t>(node.whole(INT32_MIN, INT32_MAX));
  });
}

Seconds read_seconds(const Node& node, const Range& range) {
  if (!node.is<Node::List>()) return static_cast<float>(node.as_number(range));
  if (node.children.size() != 2) node.fail_for_not("a number of seconds, or `[least, most]`");
  const Seconds seconds(static_cast<float>(node.children[0].as_number(range)),
                        static_cast<float>(node.children[1].as_number(range)));
  if (seconds.least > seconds.most) node.fail("write the least time first, and then the most");
  return seconds;
}

Key& Keys::seconds(Text name, Seconds& field, Range range, Text meaning) {
  const auto reader = [&field, range](const Node& node) { field = read_seconds(node, range); };
  return worded(custom(name, in_range("seconds", range, ", or `[least, most]`"), meaning, reader),
                fmt::format("{}", field.least), range.unit);
}

Key& Keys::seconds(Text name, std::optional<Seconds>& field, Range range, Text meaning) {
  const auto reader = [&field, range](const Node& node) { field = read_seconds(node, range); };
  return worded(custom(name, in_range("seconds", range, ", or `[least, most]`"), meaning, reader),
                "", range.unit);
}

Key& Keys::name_in(Text name, std::string& field, const NameList& list, Text meaning) {
  return custom(name, {"a name", "name"}, meaning, [&field, &list](const Node& node) {
    list.index_of(node);
    field = node.as_name();
  });
}

Key& Keys::id(Text name, std::uint64_t& field, Text meaning) {
  return custom(name, {"an id", "id"}, meaning, [&field](const Node& node) {
    field = node.as_id();
    if (field == 0) node.fail("ids start at 1, since 0 means none");
  });
}

Key& Keys::flag(Text name, bool& field, Text meaning) {
  const auto reader = [&field](const Node& node) { field = node.as_flag(); };
  return worded(custom(name, {"`true`, `false`", "flag"}, meaning, reader),
                field ? "`true`" : "`false`");
}

Key& Keys::flag(Text name, std::optional<bool>& field, Text meaning) {
  return custom(name, {"`true`, `false`", "flag"}, meaning,
                [&field](const Node& node) { field = node.as_flag(); });
}

Key& Keys::text(Text name, std::string& field, Text meaning) {
  return custom(name, {"text", "name"}, meaning,
                [&field](const Node& node) { field = node.as_name(); });
}

Key& Keys::text(Text name, Name& field, Text meaning) {
  return custom(name, {"text", "name"}, meaning,
                [&field](const Node& node) { field = Name(node.as_name()); });
}

Key& Keys::texts(Text name, std::vector<std::string>& field, Text meaning) {
  return custom(name, {"a list of text", "names"}, meaning, [&field](const Node& node) {
    field.clear();
    for (const Node& item : node.as_texts(limits::kListInArchetype)) {
      field.push_back(item.as_name());
    }
  });
}

Key& Keys::point(Text name, Vec3& field, Text meaning) {
  const auto reader = [&field](const Node& node) { field = node.as_point(); };
  return worded(custom(name, {"a point", "point"}, meaning, reader), "", "m");
}

Key& Keys::point(Text name, std::optional<Vec3>& field, Text meaning) {
  const auto reader = [&field](const Node& node) { field = node.as_point(); };
  return worded(custom(name, {"a point", "point"}, meaning, reader), "", "m");
}

Key& Keys::section(Text name, const Node*& field, Values values, Text meaning) {
  return custom(name, std::move(values), meaning, [&field](const Node& node) { field = &node; });
}

Key& Keys::one_of(Text name, std::span<const Text> values, Text fallback, Text meaning,
                  Reader reader) {
  std::string listed;
  for (const Text value : values)
    listed += fmt::format("{}`{}`", listed.empty() ? "" : ", ", value);
  Values choice{.words = listed, .shape = "choice", .choices = {values.begin(), values.end()}};
  return worded(custom(name, std::move(choice), meaning, std::move(reader)),
                fallback.empty() ? "" : fmt::format("`{}`", fallback));
}

void Keys::read(const Node& table) const {
  refuse_unknown_keys(table, known_);
  for (const Key& key : keys_) {
    const Node* node = key.is_required ? &table.require(key.name) : table.find(key.name);
    if (node != nullptr) key.read(*node);
  }
}

bool Keys::has(Text name) const {
  return std::find(known_.begin(), known_.end(), name) != known_.end();
}

std::vector<Key> Keys::described() const {
  std::vector<Key> copies = keys_;
  for (Key& key : copies) key.read = nullptr;
  return copies;
}

}  // namespace mobmind::content
