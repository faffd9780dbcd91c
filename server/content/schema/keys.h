#pragma once

// A table's keys are listed once, each bound to the field that it fills. Reading, range checks,
// suggestions and the reference in docs/world-files.md all come from that list.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "content/schema/vocabulary.h"
#include "core/limits.h"

namespace mobmind::content {

inline constexpr Range kDistance{0, limits::kRange, "m"};
inline constexpr Range kDuration{0, limits::kSeconds, "s"};
inline constexpr Range kPoints{0, limits::kAmount, "points"};
inline constexpr Range kShare{0, 1, ""};
inline constexpr Range kFactor{0, 1000, ""};
inline constexpr Range kRadius{0.05, 20, "m"};
inline constexpr Range kCost{0.1, limits::kMostCost, ""};

class Keys;
// A function of this type lists the keys of a T.
template <class T>
using Describe = void (*)(Keys&, T&);

struct Key {
  std::string_view name;
  std::string_view meaning;
  // These give what the key accepts and its default, as the reference words them.
  std::string values;
  std::string_view unit;
  std::string fallback;
  bool is_required = false;
  bool is_listed = true;
  std::function<void(const Node&)> read;
  // This returns the reference's rows for the keys inside this one, given their prefix.
  std::function<std::string(const std::string&)> inner_rows;

  void required() { is_required = true; }
  void by_default(std::string_view text) { fallback = text; }
};

// The fields and the vocabulary must outlive it. What a field holds as it is listed is the default.
class Keys {
 public:
  using Text = std::string_view;
  using Reader = std::function<void(const Node&)>;

  explicit Keys(Vocabulary& vocabulary) : names(vocabulary) {}
  template <class T>
  Keys(Vocabulary& vocabulary, Describe<T> describe, T& object) : names(vocabulary) {
    describe(*this, object);
  }

  Key& custom(Text name, Text values, Text meaning, Reader reader);
  Key& number(Text name, float& field, Range range, Text meaning);
  Key& number(Text name, double& field, Range range, Text meaning);
  Key& number(Text name, std::optional<float>& field, Range range, Text meaning);
  Key& whole(Text name, std::uint32_t& field, Range range, Text meaning);
  Key& whole(Text name, std::optional<std::uint32_t>& field, Range range, Text meaning);
  Key& whole(Text name, std::optional<std::int32_t>& field, Text meaning);
  // These take a number, or `[least, most]`.
  Key& seconds(Text name, Seconds& field, Range range, Text meaning);
  Key& seconds(Text name, std::optional<Seconds>& field, Range range, Text meaning);
  // The name must be in the list, and is kept as text.
  Key& name_in(Text name, std::string& field, const NameList& list, Text meaning);
  Key& id(Text name, std::uint64_t& field, Text meaning);
  Key& flag(Text name, bool& field, Text meaning);
  Key& flag(Text name, std::optional<bool>& field, Text meaning);
  Key& text(Text name, std::string& field, Text meaning);
  Key& text(Text name, Name& field, Text meaning);
  Key& texts(Text name, std::vector<std::string>& field, Text meaning);
  Key& point(Text name, Vec3& field, Text meaning);
  Key& point(Text name, std::optional<Vec3>& field, Text meaning);
  // A section keeps its value to be read later, once what it refers to is known.
  Key& section(Text name, const Node*& field, Text values, Text meaning);

  template <NamedEnum T>
  Key& choice(Text name, T& field, Text meaning) {
    return one_of(name, kValueNames<T>, name_of(field), meaning, [&field](const Node& node) {
      field = static_cast<T>(node.as_one_of(kValueNames<T>));
    });
  }

  template <NamedEnum T>
  Key& choice(Text name, std::optional<T>& field, Text meaning) {
    return one_of(name, kValueNames<T>, {}, meaning, [&field](const Node& node) {
      field = static_cast<T>(node.as_one_of(kValueNames<T>));
    });
  }

  // This fills an index, or an optional one, from a name.
  template <class Index>
  Key& reference(Text name, Index& field, const NameList& list, Text meaning) {
    return custom(name, "a name", meaning,
                  [&field, &list](const Node& node) { field = list.index_of(node); });
  }

  template <class T>
  Key& table(Text name, T& field, Describe<T> describe, Text meaning) {
    return nest(describe, "a table", name, meaning, [this, &field, describe](const Node& node) {
      Keys(names, describe, field).read(node);
    });
  }

  // `false` takes away one that was inherited.
  template <class T>
  Key& table(Text name, std::optional<T>& field, Describe<T> describe, Text meaning) {
    return nest(describe, "a table, or `false`", name, meaning,
                [this, &field, describe](const Node& node) {
                  if (node.is<bool>() && !node.as_flag()) return;
                  field = T{};
                  Keys(names, describe, *field).read(node);
                });
  }

  template <class T>
  Key& list(Text name, std::vector<T>& field, Describe<T> describe, std::size_t most,
            Text meaning) {
    return nest(describe, "a list of tables", name, meaning,
                [this, &field, describe, most](const Node& node) {
                  field = read_each(names, describe, node.as_list(most));
                });
  }

  // These keys are read too, though the reference lists them elsewhere.
  template <class T>
  void also(Describe<T> describe, T& object) {
    const std::size_t first = keys_.size();
    describe(*this, object);
    for (Key& key : std::span(keys_).subspan(first)) key.is_listed = false;
  }

  // This reads the keys in the order in which they were listed. Bad input throws InputError.
  void read(const Node& table) const;
  bool has(Text name) const;
  std::span<const Text> known() const { return known_; }
  // Each Markdown row gives a key, its default, its unit, its values and its meaning.
  std::string rows(const std::string& prefix = {}) const;

  template <class T>
  static std::vector<T> read_each(Vocabulary& vocabulary, Describe<T> describe,
                                  std::span<const Node> tables) {
    std::vector<T> items;
    T item{};
    const Keys keys(vocabulary, describe, item);
    for (const Node& table : tables) {
      item = T{};
      keys.read(table);
      items.push_back(item);
    }
    return items;
  }

  template <class T>
  static std::string rows_of(Describe<T> describe, const std::string& prefix = {}) {
    Vocabulary none;
    T defaults{};
    return Keys(none, describe, defaults).rows(prefix);
  }

  Vocabulary& names;

 private:
  Key& one_of(Text name, std::span<const Text> values, Text fallback, Text meaning, Reader reader);

  template <class T>
  Key& nest(Describe<T> describe, Text values, Text name, Text meaning, Reader reader) {
    Key& key = custom(name, values, meaning, std::move(reader));
    key.inner_rows = [describe](const std::string& prefix) { return rows_of(describe, prefix); };
    return key;
  }

  std::vector<Key> keys_;
  std::vector<Text> known_;
};

Seconds read_seconds(const Node& node, const Range& range);

// A ReferenceTable is one table of docs/world-files.md.
struct ReferenceTable {
  std::string name;
  std::string rows;
};

}  // namespace mobmind::content
