#include "core/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include "core/limits.h"
#include "core/text.h"
#include "core/usual_words.h"

namespace mobmind {

namespace {

std::string describe(const Node& node) {
  if (const auto* flag = std::get_if<bool>(&node.value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<std::int64_t>(&node.value)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&node.value)) return fmt::format("{}", *real);
  if (const auto* text = std::get_if<std::string>(&node.value)) return quote(*text);
  if (node.is<Node::List>())
    return fmt::format("a list of {}", node.children.size() + node.packed.size());
  return node ? "a table" : "null";
}

// The distance counts letters that are added, dropped, changed or swapped, and ignores case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::size_t> costs((a.size() + 1) * (b.size() + 1));
  const auto cost = [&](std::size_t i, std::size_t j) -> std::size_t& {
    return costs[i * (b.size() + 1) + j];
  };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost(i, j) = i == 0 || j == 0 ? i + j
                                    : std::min({cost(i - 1, j) + 1, cost(i, j - 1) + 1,
                                                cost(i - 1, j - 1) + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        cost(i, j) = std::min(cost(i, j), cost(i - 2, j - 2) + 1);
      }
    }
  }
  return cost(a.size(), b.size());
}

std::string listed(std::span<const std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) text += (text.empty() ? "" : ", ") + quote(name);
  return text;
}

}  // namespace

std::string Range::describe() const {
  const auto number = [](double x) {
    return fmt::format(fmt::runtime(x < 1e7 ? "{:.7g}" : "{:g}"), x);
  };
  return number(least) + " to " + number(most);
}

void Node::fail(const std::string& cause) const {
  if (!file) {
    // A list's items have no key, and one that a user chose may be unfit to print.
    const bool plain = !key.empty() && quote(key).size() == key.size() + 2;
    throw InputFault((plain ? "`" + key + "` " : "a value ") + cause, line);
  }
  origin().fail(path.empty() ? cause : path + ": " + cause);
}

void Node::fail_for_not(std::string_view wanted) const {
  fail(fmt::format("must be {}, not {}", wanted, describe(*this)));
}

bool Node::as_flag() const {
  if (!is<bool>()) fail_for_not("true or false");
  return std::get<bool>(value);
}

double Node::as_number() const {
  if (is<std::int64_t>()) return static_cast<double>(std::get<std::int64_t>(value));
  const bool has_comma = is<std::string>() && text().find(',') != std::string::npos;
  if (!is<double>()) fail_for_not(has_comma ? "a number with a point for its comma" : "a number");
  if (!std::isfinite(std::get<double>(value))) fail_for_not("a finite number");
  return std::get<double>(value);
}

double Node::as_number(const Range& range) const {
  const double number = as_number();
  if (number < range.least || number > range.most) {
    fail_for_not(
        fmt::format("from {}{}{}", range.describe(), range.unit.empty() ? "" : " ", range.unit));
  }
  return number;
}

std::uint64_t Node::as_whole(const Range& range) const {
  const double number = as_number(range);
  if (number != std::floor(number)) fail_for_not("a whole number");
  return static_cast<std::uint64_t>(number);
}

std::int64_t Node::whole(std::int64_t least, std::int64_t most, std::int64_t fallback) const {
  if (!*this) return fallback;
  const double number = as_number();
  if (number != std::floor(number)) fail_for_not("a whole number");
  if (number < static_cast<double>(least) || number > static_cast<double>(most)) {
    fail(fmt::format("is {}, outside the limit of {} to {}", number, least, most));
  }
  return static_cast<std::int64_t>(number);
}

const std::string& Node::text(std::size_t most_bytes) const {
  static const std::string empty;
  if (!*this) return empty;
  if (!is<std::string>()) fail_for_not("text in quotes");
  const auto& found = std::get<std::string>(value);
  if (found.size() > most_bytes) fail(fmt::format("is over the limit of {} bytes", most_bytes));
  return found;
}

std::span<const Node> Node::items() const {
  if (*this && (!is<List>() || !packed.empty())) fail("must be a list of objects or text");
  return children;
}

std::span<const double> Node::numbers() const {
  if (*this && (!is<List>() || !children.empty())) fail("must be a list of numbers");
  return packed;
}

std::uint64_t Node::as_id() const {
  if (const auto* whole = std::get_if<std::int64_t>(&value); whole != nullptr && *whole >= 0) {
    return static_cast<std::uint64_t>(*whole);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    if (*real >= 0 && *real < 0x1p53 && *real == std::floor(*real)) {
      return static_cast<std::uint64_t>(*real);
    }
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    std::uint64_t id = 0;
    const char* end = text->data() + text->size();
    const std::from_chars_result result = std::from_chars(text->data(), end, id);
    if (result.ec == std::errc() && result.ptr == end) return id;
  }
  fail_for_not("a whole number from 0 to 2^64 - 1");
}

const std::string& Node::as_text(std::size_t most_bytes) const {
  const std::string& found = text(most_bytes);
  if (!is_valid_utf8(found) || found.find('\0') != std::string::npos) fail_for_not("valid text");
  return found;
}

const std::string& Node::as_name() const {
  const std::string& text = as_text(limits::kNameBytes);
  if (text.empty()) fail("must not be empty");
  return text;
}

Vec3 Node::as_point() const {
  constexpr Range kCoordinate{-limits::kCoordinate, limits::kCoordinate, "m"};
  if (!is<List>() || children.size() != 3) fail_for_not("a point [x, y, z]");
  return {children[0].as_number(kCoordinate), children[1].as_number(kCoordinate),
          children[2].as_number(kCoordinate)};
}

std::span<const Node> Node::as_list(std::size_t most) const {
  if (!is<List>()) {
    fail_for_not(is<Table>() ? fmt::format("a list (write [[{}]] for each entry)", path)
                             : "a list");
  }
  if (children.size() > most) {
    fail(fmt::format("has {} entries, over the limit of {}", children.size(), most));
  }
  return children;
}

std::span<const Node> Node::as_texts(std::size_t most) const {
  return is<std::string>() ? std::span(this, 1) : as_list(most);
}

std::span<const Node> Node::as_table() const {
  if (!is<Table>()) fail_for_not("a table");
  return children;
}

std::span<const Node> Node::as_definitions(std::size_t most) const {
  if (!is<Table>()) fail_for_not(fmt::format("tables like [{}.NAME]", path));
  if (children.size() > most) {
    children[most].fail(fmt::format("is over the limit of {} {}", most, key));
  }
  for (const Node& child : children) {
    const bool has_control = std::any_of(child.key.begin(), child.key.end(),
                                         [](unsigned char c) { return c < ' ' || c == 0x7F; });
    if (child.key.empty() || child.key.size() > limits::kNameBytes || has_control) {
      child.fail(
          fmt::format("a name has 1 to {} bytes and no control characters", limits::kNameBytes));
    }
  }
  return children;
}

std::size_t Node::as_one_of(std::span<const std::string_view> names) const {
  if (!is<std::string>()) fail_for_not("one of " + listed(names));
  const auto& text = std::get<std::string>(value);
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) fail("unknown value " + quote(text) + suggestion(text, names));
  return static_cast<std::size_t>(found - names.begin());
}

const Node* Node::find(std::string_view name) const {
  for (const Node& child : as_table()) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

const Node& Node::operator[](std::string_view name) const {
  static const Node missing{.value = Missing{}};
  const Node* child = *this ? find(name) : nullptr;
  return child != nullptr ? *child : missing;
}

const Node& Node::require(std::string_view name) const {
  const Node& child = (*this)[name];
  if (!child && !file) throw InputFault(fmt::format("`{}` is missing", name), line);
  if (!child) fail(fmt::format("the key `{}` is missing", name));
  return child;
}

void Node::refuse_keys_but(std::span<const std::string_view> known) const {
  for (const Node& child : as_table()) {
    if (std::find(known.begin(), known.end(), child.key) != known.end()) continue;
    child.origin().fail(fmt::format("unknown key {}{}{}", quote(child.key),
                                    path.empty() ? "" : " in " + path,
                                    suggestion(child.key, known)));
  }
}

void merge_into(Node& base, const Node& changes) {
  if (!base.is<Node::Table>() || !changes.is<Node::Table>()) {
    base = changes;
    return;
  }
  base.path = changes.path;
  base.file = changes.file;
  base.line = changes.line;
  std::map<std::string, std::size_t> places;
  for (const Node& child : base.children) places.emplace(child.key, places.size());
  for (const Node& change : changes.children) {
    if (const auto place = places.find(change.key); place != places.end()) {
      merge_into(base.children[place->second], change);
    } else {
      base.children.push_back(change);
    }
  }
}

std::optional<std::string_view> misspelling_of(std::string_view word,
                                               std::span<const std::string_view> known) {
  for (const std::string_view name : known) {
    // Nearly every short word is one letter away from a name such as "id".
    const std::size_t most = name.size() < 3 ? 0 : name.size() < 8 ? 1 : 2;
    if (word.size() > name.size() + most) continue;
    const std::size_t distance = edit_distance(word, name);
    if (distance > 0 && distance <= most) return name;
  }
  return std::nullopt;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
  constexpr std::size_t kMostListed = 12;
  if (known.empty()) return "; none is defined";
  word = word.substr(0, limits::kNameBytes);
  if (const auto usual = usual_meaning(word, known))
    return fmt::format("; did you mean {}?", quote(*usual));
  std::string_view nearest;
  std::size_t least = SIZE_MAX;
  for (const std::string_view name : known) {
    std::size_t distance = edit_distance(word, name);
    // A part of a name is near it: "hearing_radius" suggests "hearing".
    const bool part = word.find(name) != word.npos || name.find(word) != name.npos;
    if (part && std::min(word.size(), name.size()) > 3)
      distance = std::min<std::size_t>(distance, 2);
    if (distance < least) std::tie(least, nearest) = std::pair(distance, name);
  }
  if (least > std::max<std::size_t>(2, word.size() / 3) && known.size() > 1 &&
      known.size() <= kMostListed) {
    return fmt::format("; the nearest is {}, of {}", quote(nearest), listed(known));
  }
  return fmt::format("; did you mean {}?", quote(nearest));
}

}  // namespace mobmind
