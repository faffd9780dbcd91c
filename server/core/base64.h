#pragma once

// Levels, tokens, WebSocket handshakes and the broker's answers all use this one base64.

#include <optional>
#include <string>
#include <string_view>

namespace mobmind {

std::string to_base64(std::string_view bytes);
// This is the form that URLs and tokens use, with - and _ and without padding.
std::string to_base64_url(std::string_view bytes);
// This reads either form, and skips white space and padding. Any other character gives nothing.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace mobmind
