#include "cluster/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace mobmind::cluster {

std::optional<std::string> address_of(std::string_view text, int default_port) {
  std::string_view host = text;
  auto port = static_cast<std::uint16_t>(default_port);
  const std::size_t colon = text.rfind(':');
  if (colon != text.npos && (text.find(':') == colon || (colon > 0 && text[colon - 1] == ']'))) {
    host = text.substr(0, colon);
    const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), port);
    if (error != std::errc() || end != text.end() || port == 0) return std::nullopt;
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == ':';
  };
  if (host.empty() || !std::ranges::all_of(host, is_allowed)) return std::nullopt;
  if (host.find(':') != host.npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

}  // namespace mobmind::cluster
