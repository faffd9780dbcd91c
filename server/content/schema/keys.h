#pragma once

// A table's keys are listed once, each bound to the field that it fills. Reading, range checks,
// suggestions, the reference in docs/world-files.md and the JSON Schema all come from that list.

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

// A key takes one value of its shape, a list of them, a table of them by name, or one or `false`.
enum class Form : std::uint8_t { one, list, by_name, or_false };

// This says what a key accepts.
struct Values {
  // The reference prints these words.
  std::string words;
  // This names a table of the reference, or one of the plain shapes in json_schema.cpp.
  std::string_view shape;
  Form form = Form::one;
  std::optional<Range> range;
  std::vector<std::string_view> choices;
};

struct Key {
  std::string_view name;
  std::string_view meaning;
  Values values;
  std::string_view unit;
  // This is the default, as the reference words it.
  std::string fallback;
  bool is_required = false;
  bool is_listed = true;
  std::function<void(const Node&)> read;
  // This lists the keys inside this one, which then needs no shape.
  std::function<std::vector<Key>()> inner;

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

  Key& custom(Text name, Values values, Text meaning, Reader reader);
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
  Key& section(Text name, const Node*& field, Values values, Text meaning);

  // The values from `end` on are not for world files.
  template <NamedEnum T>
  Key& choice(Text name, T& field, Text meaning, T end = static_cast<T>(kValueNames<T>.size())) {
    const std::span<const Text> values(kValueNames<T>.data(), static_cast<std::size_t>(end));
    return one_of(name, values, name_of(field), meaning, [&field, values](const Node& node) {
      field = static_cast<T>(node.as_one_of(values));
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
    return custom(name, {"a name", "name"}, meaning,
                  [&field, &list](const Node& node) { field = list.index_of(node); });
  }

  template <class T>
  Key& table(Text name, T& field, Describe<T> describe, Text meaning) {
    return nest(describe, {"a table"}, name, meaning, [this, &field, describe](const Node& node) {
      Keys(names, describe, field).read(node);
    });
  }

  // `false` takes away one that was inherited.
  template <class T>
  Key& table(Text name, std::optional<T>& field, Describe<T> describe, Text meaning) {
    return nest(describe, {"a table, or `false`", {}, Form::or_false}, name, meaning,
                [this, &field, describe](const Node& node) {
                  if (node.is<bool>() && !node.as_flag()) return;
                  field = T{};
                  Keys(names, describe, *field).read(node);
                });
  }

  template <class T>
  Key& list(Text name, std::vector<T>& field, Describe<T> describe, std::size_t most,
            Text meaning) {
    return nest(describe, {"a list of tables", {}, Form::list}, name, meaning,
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
  // These copies describe the keys, and read nothing.
  std::vector<Key> described() const;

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
  static std::vector<Key> described(Describe<T> describe) {
    Vocabulary none;
    T defaults{};
    return Keys(none, describe, defaults).described();
  }

  Vocabulary& names;

 private:
  Key& one_of(Text name, std::span<const Text> values, Text fallback, Text meaning, Reader reader);

  template <class T>
  Key& nest(Describe<T> describe, Values values, Text name, Text meaning, Reader reader) {
    Key& key = custom(name, std::move(values), meaning, std::move(reader));
    key.inner = [describe] { return described(describe); };
    return key;
  }

  std::vector<Key> keys_;
  std::vector<Text> known_;
};

Seconds read_seconds(const Node& node, const Range& range);

// A ReferenceTable is one table of docs/world-files.md.
struct ReferenceTable {
  std::string name;
  std::vector<Key> keys;
};

}  // namespace mobmind::content
