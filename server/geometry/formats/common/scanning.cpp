#include "geometry/formats/common/scanning.h"

#include <charconv>
#include <cmath>

#include "core/text.h"
#include "geometry/formats/common/refusal.h"

namespace mobmind::formats {

namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

template <class Number>
std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const char* end = word.data() + word.size();
  const auto result = std::from_chars(word.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  std::size_t length = 0;
  while (length < text.size() && !is_space(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

std::optional<double> try_number(std::string_view word) {
  const std::optional<double> value = parse<double>(word);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

double finite_number(std::string_view word, std::string_view what) {
  if (const auto value = try_number(word)) return *value;
  if (word.empty()) refuse("{} is missing", what);
  if (word.find(',') != std::string_view::npos) {
    refuse("{} {} has a comma; write numbers with a decimal point", what, quote(word));
  }
  refuse("{} {} is not a finite number", what, quote(word));
}

std::int64_t whole_number(std::string_view word, std::string_view what) {
  if (const auto value = parse<std::int64_t>(word)) return *value;
  if (word.empty()) refuse("{} is missing", what);
  refuse("{} {} is not a whole number", what, quote(word));
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  std::size_t length = 0;
  while (length < rest_.size() && rest_[length] != '\n' && rest_[length] != '\r') ++length;
  const std::string_view line = rest_.substr(0, length);
  rest_.remove_prefix(length);
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  ++number_;
  return line;
}

}  // namespace mobmind::formats
