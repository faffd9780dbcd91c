#pragma once

// This is the server's side of the HTTP request that opens a WebSocket (RFC 6455).

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "net/bytes.h"

namespace mobmind::net {

class WebSocketHandshake {
 public:
  enum class Status { need_more, accepted, refused };
  // Browsers send every cookie of the host, whatever the port.
  static constexpr std::size_t kMaxRequestBytes = std::size_t{32} * 1024;

  // `allowed_origins` is as in ListenerOptions, and must outlive this object. A server that listens
  // on loopback passes `loopback_only`: see is_origin_allowed().
  explicit WebSocketHandshake(std::span<const std::string> allowed_origins = {},
                              bool loopback_only = false)
      : allowed_origins_(allowed_origins), loopback_only_(loopback_only) {}

  // It takes bytes off the front of `input`, up to the end of the request.
  Status read(Bytes& input);
  // This is the HTTP answer to send, once accepted or refused.
  const std::string& response() const { return response_; }
  // This says why it was refused, and is safe to log.
  const std::string& refusal() const { return refusal_; }

 private:
  Status answer();
  Status refuse(std::string_view status, std::string why);

  std::span<const std::string> allowed_origins_;
  bool loopback_only_;
  Status status_ = Status::need_more;
  std::string request_;
  std::string response_;
  std::string refusal_;
};

// It returns whether a page from `origin` may use a server that it reached as `host` (the Host
// header): it is listed, on loopback, or on that same host at any port. With `loopback_only` the
// last does not count, since any site can point its own name at 127.0.0.1.
bool is_origin_allowed(std::string_view origin, std::string_view host,
                       std::span<const std::string> allowed_origins, bool loopback_only);

}  // namespace mobmind::net
