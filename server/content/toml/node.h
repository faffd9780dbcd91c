#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "content/toml/origin.h"
#include "core/math.h"

namespace mobmind::content {

struct Range {
  double least = 0;
  double most = 0;
  std::string_view unit;

  // "0 to 360"
  std::string describe() const;
};

// A value of a world file or of an editor's marker, which knows where it was written. Each `as_`
// function throws InputError for a value of another kind.
struct Node {
  struct List {};
  struct Table {};

  std::variant<Table, List, bool, std::int64_t, double, std::string> value;
  // Of a list or a table, in file order.
  std::vector<Node> children;
  // Its name in its table.
  std::string key;
  // Such as `archetypes.ghoul.sight`. The items of a list have the list's.
  std::string path;
  std::shared_ptr<const std::string> file;
  std::uint32_t line = 0;
  std::uint32_t last_line = 0;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(value);
  }
  Origin origin() const { return {*file, line}; }
  [[noreturn]] void fail(const std::string& cause) const;
  // "must be ..., not ..."
  [[noreturn]] void fail_for_not(std::string_view wanted) const;

  bool as_flag() const;
  // Finite.
  double as_number() const;
  double as_number(const Range& range) const;
  std::uint64_t as_whole(const Range& range) const;
  // A whole number, or its digits in a string, since TOML's numbers end at 2^63.
  std::uint64_t as_id() const;
  const std::string& as_text(std::size_t most_bytes) const;
  // Text of a name's length that is not empty.
  const std::string& as_name() const;
  Vec3 as_point() const;
  std::span<const Node> as_list(std::size_t most) const;
  // A single string stands for a list of one.
  std::span<const Node> as_texts(std::size_t most) const;
  std::span<const Node> as_table() const;
  // A table whose keys are names that the designer chose.
  std::span<const Node> as_definitions(std::size_t most) const;
  // The index of its text.
  std::size_t as_one_of(std::span<const std::string_view> names) const;

  // Null if this table has no such key.
  const Node* find(std::string_view name) const;
  const Node& require(std::string_view name) const;
  void refuse_keys_but(std::span<const std::string_view> known) const;
};

// Tables merge key by key, and every other value replaces what was there.
void merge_into(Node& base, const Node& changes);

// What follows an unknown word in an error: the nearest known one, or else a few of them.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace mobmind::content
