#include "net/websocket_handshake.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "core/base64.h"
#include "core/text.h"
#include "net/listener.h"

namespace mobmind::net {

namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kLineEnd = "\r\n";

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return result;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == kNowhere) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

// It removes and returns what comes before the separator, or everything.
std::string_view cut(std::string_view& text, std::string_view separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + separator.size()));
  return head;
}

bool list_has(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (lower(trim(cut(list, ","))) == word) return true;
  }
  return false;
}

// Headers are kept by lower-case name. Repeated headers are joined with commas, as HTTP defines.
using Headers = std::map<std::string, std::string>;

std::optional<Headers> parse_headers(std::string_view lines) {
  Headers headers;
  for (auto line = cut(lines, kLineEnd); !line.empty(); line = cut(lines, kLineEnd)) {
    if (line.find(':') == kNowhere) return std::nullopt;
    const std::string_view name = cut(line, ":");
    if (name.empty() || trim(name) != name) return std::nullopt;
    const auto [entry, is_new] = headers.try_emplace(lower(name));
    if (!is_new) entry->second += ',';
    entry->second += trim(line);
  }
  return headers;
}

bool is_base64_of_16_bytes(std::string_view key) {
  const std::optional<std::string> bytes = from_base64(key);
  return bytes && bytes->size() == 16 && key.size() == 24 && key.ends_with("==");
}

std::string accept_key(const std::string& key) {
  const std::string salted = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(bytes_of(salted).data(), salted.size(), digest.data());
  return to_base64({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

// It returns the host of "host" or "host:port", or nothing if it is neither.
std::string_view host_of(std::string_view authority) {
  if (authority.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != kNowhere) {
    return {};
  }
  const std::size_t end =
      authority.starts_with('[') ? authority.find(']') + 1 : authority.find(':');
  const std::string_view host = authority.substr(0, end);
  const std::string_view port = authority.substr(host.size());
  const bool is_port = port.starts_with(':') && port.find_first_not_of("0123456789", 1) == kNowhere;
  return port.empty() || is_port ? host : std::string_view();
}

// It returns the origin as a browser writes it: lower case, with no final slash and no default
// port.
std::string normal_origin(std::string_view origin) {
  std::string text = lower(origin);
  if (text.ends_with('/')) text.pop_back();
  if ((text.starts_with("http://") && text.ends_with(":80")) ||
      (text.starts_with("https://") && text.ends_with(":443"))) {
    text.erase(text.rfind(':'));
  }
  return text;
}

}  // namespace

bool is_origin_allowed(std::string_view origin, std::string_view host,
                       std::span<const std::string> allowed_origins, bool loopback_only) {
  const std::string page = normal_origin(origin);
  for (const std::string& allowed : allowed_origins) {
    if (allowed == "*" || normal_origin(allowed) == page) return true;
  }
  std::string_view authority = page;
  const std::string_view scheme = cut(authority, "://");
  const std::string_view page_host = host_of(authority);
  if ((scheme != "http" && scheme != "https") || page_host.empty()) return false;
  return is_loopback(page_host) || (!loopback_only && page_host == host_of(lower(host)));
}

WebSocketHandshake::Status WebSocketHandshake::read(Bytes& input) {
  while (status_ == Status::need_more && !input.empty()) {
    request_ += static_cast<char>(input.front());
    input = input.subspan(1);
    if (request_.ends_with("\r\n\r\n")) {
      status_ = answer();
    } else if (request_.size() >= kMaxRequestBytes) {
      status_ = refuse("431 Request Header Fields Too Large",
                       fmt::format("the request is longer than {} bytes", kMaxRequestBytes));
    }
  }
  return status_;
}

WebSocketHandshake::Status WebSocketHandshake::answer() {
  std::string_view lines = request_;
  const std::string_view first = cut(lines, kLineEnd);
  std::optional<Headers> parsed = parse_headers(lines);
  if (!first.starts_with("GET ") || !first.ends_with(" HTTP/1.1") || !parsed) {
    return refuse("400 Bad Request", "this is not an HTTP/1.1 GET request");
  }
  Headers& headers = *parsed;
  if (!list_has(headers["upgrade"], "websocket") || !list_has(headers["connection"], "upgrade")) {
    return refuse(
        "426 Upgrade Required",
        "this is Mobmind's event port, for TCP and WebSocket; pages are on its HTTP port");
  }
  if (headers["sec-websocket-version"] != "13") {
    return refuse("426 Upgrade Required", "only WebSocket version 13 is spoken");
  }
  const std::string& key = headers["sec-websocket-key"];
  if (!is_base64_of_16_bytes(key) || headers["host"].empty()) {
    return refuse("400 Bad Request", "the request needs a Host and a valid Sec-WebSocket-Key");
  }
  // Only browsers send an origin, and only they need the check: a program can claim any.
  if (headers.contains("origin") &&
      !is_origin_allowed(headers["origin"], headers["host"], allowed_origins_, loopback_only_)) {
    return refuse("403 Forbidden",
                  fmt::format("the origin {} is not allowed", quote(headers["origin"])));
  }
  response_ = fmt::format(
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Accept: {}\r\n{}\r\n",
      accept_key(key),
      list_has(headers["sec-websocket-protocol"], "mobmind") ? "Sec-WebSocket-Protocol: mobmind\r\n"
                                                             : "");
  return Status::accepted;
}

WebSocketHandshake::Status WebSocketHandshake::refuse(std::string_view status, std::string why) {
  refusal_ = std::move(why);
  response_ = fmt::format(
      "HTTP/1.1 {}\r\nConnection: close\r\nSec-WebSocket-Version: 13\r\n"
      "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n"
      "Content-Length: {}\r\n\r\n{}\n",
      status, refusal_.size() + 1, refusal_);
  return Status::refused;
}

}  // namespace mobmind::net
