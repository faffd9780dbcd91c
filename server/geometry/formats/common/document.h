#pragma once

// A parsed JSON or XML file. Unlike the parsers' own trees it knows its lines, packs lists of
// numbers, and refuses a value of the wrong kind in words that a user can act on.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mobmind::formats {

struct Value {
  // An attribute is XML text, which may be read as any simple kind.
  enum class Kind : std::uint8_t { missing, boolean, number, text, attribute, list, object };

  Kind kind = Kind::missing;
  std::uint32_t line = 0;
  std::string key;
  double scalar = 0;
  std::string characters;
  // A list's numbers are kept apart from its other items.
  std::vector<double> packed;
  std::vector<Value> children;

  explicit operator bool() const { return kind != Kind::missing; }
  // A missing value if there is no such member.
  const Value& operator[](std::string_view member) const;
  const Value& required(std::string_view member) const;

  // A missing value reads as the fallback, or as empty.
  bool flag(bool fallback = false) const;
  double number(double fallback = 0) const;
  std::int64_t whole(std::int64_t least, std::int64_t most, std::int64_t fallback = 0) const;
  std::string_view text() const;
  // Text that is held to the limit on names.
  std::string name() const;
  std::span<const Value> items() const;
  std::span<const double> numbers() const;

  [[noreturn]] void reject(const std::string& cause) const;
};

Value parse_json(std::string_view text);
// A Tiled map, tileset or template, in the shape that Tiled gives its JSON. Outlines are lists of
// x, y pairs, and CSV tile data stays text.
Value parse_tiled_xml(std::string_view text);

// Whether the line ends at this byte, with LF, CRLF or CR.
inline bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n");
}

}  // namespace mobmind::formats
