#include "geometry/formats/common/document.h"

#include <cmath>

#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::formats {

const Value& Value::operator[](std::string_view member) const {
  static const Value missing;
  if (*this && kind != Kind::object) reject("must be an object");
  for (const Value& child : children) {
    if (child.key == member) return child;
  }
  return missing;
}

const Value& Value::required(std::string_view member) const {
  const Value& found = (*this)[member];
  if (!found) throw Refusal(fmt::format("`{}` is missing", member), line);
  return found;
}

bool Value::flag(bool fallback) const {
  if (!*this) return fallback;
  if (kind == Kind::boolean || kind == Kind::number) return scalar != 0;
  const std::string word = lower_case(trimmed(characters));
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  reject("must be true or false");
}

double Value::number(double fallback) const {
  if (!*this) return fallback;
  if (kind == Kind::number) return scalar;
  if (kind != Kind::attribute) reject("must be a number");
  try {
    return finite_number(trimmed(characters), "`" + key + "`");
  } catch (const Refusal& refusal) {
    throw Refusal(refusal.what(), line);
  }
}

std::int64_t Value::whole(std::int64_t least, std::int64_t most, std::int64_t fallback) const {
  if (!*this) return fallback;
  const double value = number();
  if (value != std::floor(value)) reject(fmt::format("must be a whole number, not {}", value));
  if (value < static_cast<double>(least) || value > static_cast<double>(most)) {
    reject(fmt::format("is {}, outside the limit of {} to {}", value, least, most));
  }
  return static_cast<std::int64_t>(value);
}

std::string_view Value::text() const {
  if (*this && kind != Kind::text && kind != Kind::attribute) reject("must be text");
  return characters;
}

std::string Value::name() const {
  if (text().size() > kMaxNameBytes) {
    reject(fmt::format("is longer than the limit of {} bytes", kMaxNameBytes));
  }
  return characters;
}

std::span<const Value> Value::items() const {
  if (*this && (kind != Kind::list || !packed.empty())) reject("must be a list of objects or text");
  return children;
}

std::span<const double> Value::numbers() const {
  if (*this && (kind != Kind::list || !children.empty())) reject("must be a list of numbers");
  return packed;
}

void Value::reject(const std::string& cause) const {
  // Members are mostly found by a key of ours, but a list's items and free-form members are not.
  const bool plain =
      !key.empty() && key.size() < 40 &&
      lower_case(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  throw Refusal((plain ? "`" + key + "` " : "a value ") + cause, line);
}

}  // namespace mobmind::formats
