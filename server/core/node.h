#pragma once

// This header holds the one tree of values that TOML, JSON and XML files are parsed into. Unlike
// the parsers' own trees it knows its lines, and refuses a value of the wrong kind in plain words.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/math.h"
#include "core/origin.h"

namespace mobmind {

struct Range {
  double least = 0;
  double most = 0;
  std::string_view unit;

  // The description reads like "0 to 360".
  std::string describe() const;
};

// Each reading function throws for a value of another kind.
struct Node {
  struct List {};
  struct Table {};
  struct Missing {};

  // Recordings hash the index of the kind, so a new kind goes last.
  std::variant<Table, List, bool, std::int64_t, double, std::string, Missing> value;
  // A list or a table keeps its children in file order.
  std::vector<Node> children;
  // A level file's lists keep their numbers here instead, since they may hold millions.
  std::vector<double> packed;
  // The key is the node's name in its table.
  std::string key;
  // A path reads like `archetypes.ghoul.sight`. The items of a list have the list's.
  std::string path;
  // Without a file, a failure is an InputFault, to which the reader adds the place.
  std::shared_ptr<const std::string> file;
  std::uint32_t line = 0;
  std::uint32_t last_line = 0;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(value);
  }
  Origin origin() const { return {*file, line}; }
  [[noreturn]] void fail(const std::string& cause) const;
  // The error reads "must be ..., not ...".
  [[noreturn]] void fail_for_not(std::string_view wanted) const;

  bool as_flag() const;
  // The number must be finite.
  double as_number() const;
  double as_number(const Range& range) const;
  std::uint64_t as_whole(const Range& range) const;
  // An id is a whole number, or its digits in a string, since TOML's numbers end at 2^63.
  std::uint64_t as_id() const;
  const std::string& as_text(std::size_t most_bytes) const;
  // A name is text that is neither empty nor over the limit on names.
  const std::string& as_name() const;
  Vec3 as_point() const;
  std::span<const Node> as_list(std::size_t most) const;
  // A single string stands for a list of one.
  std::span<const Node> as_texts(std::size_t most) const;
  std::span<const Node> as_table() const;
  // Definitions are a table whose keys are names that the designer chose.
  std::span<const Node> as_definitions(std::size_t most) const;
  // This returns the index of the node's text among the names.
  std::size_t as_one_of(std::span<const std::string_view> names) const;

  // This returns null if the table has no such key.
  const Node* find(std::string_view name) const;
  const Node& require(std::string_view name) const;
  void refuse_keys_but(std::span<const std::string_view> known) const;

  // These suit formats in which most keys are optional. A key that is absent gives a Missing node,
  // which reads as the fallback, or as empty.
  const Node& operator[](std::string_view name) const;
  explicit operator bool() const { return !is<Missing>(); }
  double number(double fallback = 0) const { return *this ? as_number() : fallback; }
  std::int64_t whole(std::int64_t least, std::int64_t most, std::int64_t fallback = 0) const;
  const std::string& text(std::size_t most_bytes = SIZE_MAX) const;
  std::span<const Node> items() const;
  std::span<const double> numbers() const;
};

// Tables merge key by key, and every other value replaces what was there.
void merge_into(Node& base, const Node& changes);

// This returns the known word that is one slip of typing away from another word, if there is one.
std::optional<std::string_view> misspelling_of(std::string_view word,
                                               std::span<const std::string_view> known);

// This text follows an unknown word in an error. It names the nearest known word, or a few of them.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace mobmind
