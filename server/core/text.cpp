#include "core/text.h"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace mobmind {

std::string as_utf8(std::string bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  std::int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  if (encoding == nullptr) return bytes;
  std::string text;
  icu::UnicodeString(bytes.data() + mark, size - mark, encoding).toUTF8String(text);
  return text;
}

bool is_valid_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<std::int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string_view first_character(std::string_view text) {
  const char* bytes = text.data();
  std::size_t length = 0;
  U8_FWD_1(bytes, length, text.size());
  return text.substr(0, length);
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMostBytes = 80;
  std::string result = "\"";
  while (!text.empty() && result.size() <= kMostBytes) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    const std::string_view character = first_character(text);
    if (!is_valid_utf8(character) || lead < 0x20 || lead == 0x7F) {
      result += fmt::format("\\x{:02x}", lead);
      text.remove_prefix(1);
      continue;
    }
    if (lead == '"' || lead == '\\') result += '\\';
    result += character;
    text.remove_prefix(character.size());
  }
  return result + (text.empty() ? "\"" : "...\"");
}

}  // namespace mobmind
