// Any request gets the same answer whole or in parts, and cannot put its own lines into the log.

#include "net/websocket_handshake.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "require.h"

namespace {

using mobmind::net::Bytes;
using Handshake = mobmind::net::WebSocketHandshake;

auto shake_hands(Bytes request, std::size_t part_bytes, bool loopback_only) {
  const std::vector<std::string> origins{"https://game.example"};
  Handshake handshake(origins, loopback_only);
  Handshake::Status status = Handshake::Status::need_more;
  while (!request.empty() && status == Handshake::Status::need_more) {
    Bytes part = request.first(std::min(part_bytes, request.size()));
    const std::size_t offered = part.size();
    status = handshake.read(part);
    request = request.subspan(offered - part.size());
  }
  const bool accepted = status == Handshake::Status::accepted;
  require(accepted == handshake.response().starts_with("HTTP/1.1 101 "), "only a yes is a 101");
  require((status == Handshake::Status::refused) != handshake.refusal().empty(), "a no says why");
  require(handshake.refusal().find_first_of("\r\n\x1b") == std::string::npos, "it is safe to log");
  // What follows an accepted request is the first frame.
  return std::tuple(status, handshake.response(), accepted ? request.size() : 0);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const bool loopback_only : {false, true}) {
    require(shake_hands({data, size}, size, loopback_only) ==
                shake_hands({data, size}, 1 + size % 7, loopback_only),
            "cuts change nothing");
  }
  return 0;
}
