#include "content/json/json.h"

#include <fmt/compile.h>

#include <array>
#include <cmath>

namespace mobmind::json {

namespace {

template <class Number>
void write_number(std::string& out, Number value) {
  std::array<char, 32> text;
  const char* end = fmt::format_to(text.data(), FMT_COMPILE("{}"), value);
  out.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

template <class Real>
void write_real(std::string& out, Real value) {
  if (!std::isfinite(value)) {
    out += "null";
    return;
  }
  write_number(out, value == 0 ? Real{0} : value);
}

}  // namespace

void write(std::string& out, bool value) { out += value ? "true" : "false"; }

void write(std::string& out, std::uint64_t value) {
  const bool as_text = value >= std::uint64_t{1} << 53;
  if (as_text) out += '"';
  write_number(out, value);
  if (as_text) out += '"';
}

void write(std::string& out, float value) { write_real(out, value); }
void write(std::string& out, double value) { write_real(out, value); }

void write(std::string& out, std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += '"';
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20) {
      out += {'\\', 'u', '0', '0', kDigits[byte >> 4], kDigits[byte & 15]};
      continue;
    }
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

void write(std::string& out, Vec3 point) { write(out, std::array{point.x, point.y, point.z}); }

}  // namespace mobmind::json
