#pragma once

// This header writes JSON for everything that lists its fields with MOBMIND_FIELDS. Each function
// appends to `out`.

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "core/math.h"
#include "core/name.h"
#include "core/reflect.h"

namespace mobmind::json {

void write(std::string& out, bool value);
// A number from 2^53 up is written as a string, since JavaScript cannot hold it exactly.
void write(std::string& out, std::uint64_t value);
inline void write(std::string& out, std::uint32_t value) { write(out, std::uint64_t{value}); }
inline void write(std::string& out, std::int32_t value) { out += std::to_string(value); }
// These write the shortest form that reads back as the same number.
void write(std::string& out, float value);
void write(std::string& out, double value);
void write(std::string& out, std::string_view text);
inline void write(std::string& out, const std::string& text) { write(out, std::string_view(text)); }
inline void write(std::string& out, Name name) { write(out, name.text()); }
void write(std::string& out, Vec3 point);

template <NamedEnum T>
void write(std::string& out, T value) {
  write(out, name_of(value));
}

template <HasFields T>
void write(std::string& out, const T& object);

template <std::ranges::range List>
void write(std::string& out, const List& list) {
  out += '[';
  for (const auto& item : list) {
    if (out.back() != '[') out += ',';
    write(out, item);
  }
  out += ']';
}

// This adds a member to the object that is open at the end of `out`. The key needs no escaping.
inline void write_key(std::string& out, std::string_view key) {
  out += out.back() == '{' ? "\"" : ",\"";
  out += key;
  out += "\":";
}

template <class T>
void write_member(std::string& out, std::string_view key, const T& value) {
  write_key(out, key);
  write(out, value);
}

template <class T>
void write_member(std::string& out, std::string_view key, const std::optional<T>& value) {
  if (value) write_member(out, key, *value);
}

template <HasFields T>
void write_members(std::string& out, const T& object) {
  for_each_field(object,
                 [&](std::string_view key, const auto& field) { write_member(out, key, field); });
}

template <HasFields T>
void write(std::string& out, const T& object) {
  out += '{';
  write_members(out, object);
  out += '}';
}

}  // namespace mobmind::json
