#include "net/websocket.h"

#include <wslay/wslay.h>

#include <algorithm>
#include <new>

namespace mobmind::net {

WebSocketHeader::WebSocketHeader(Opcode opcode, std::size_t payload_bytes) {
  constexpr std::uint8_t kFinal = 0x80;
  constexpr std::uint8_t kTwoBytesFollow = 126;
  constexpr std::uint8_t kEightBytesFollow = 127;
  bytes_[0] = kFinal | opcode;
  if (payload_bytes < kTwoBytesFollow) {
    bytes_[1] = static_cast<std::uint8_t>(payload_bytes);
    return;
  }
  const bool is_short = payload_bytes <= UINT16_MAX;
  bytes_[1] = is_short ? kTwoBytesFollow : kEightBytesFollow;
  for (int shift = is_short ? 8 : 56; shift >= 0; shift -= 8) {
    bytes_[size_++] = static_cast<std::uint8_t>(std::uint64_t{payload_bytes} >> shift);
  }
}

WebSocketReader::WebSocketReader(std::size_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {
  wslay_frame_callbacks callbacks{};
  callbacks.recv_callback = [](std::uint8_t* buffer, std::size_t size, int, void* self) -> ssize_t {
    Bytes& input = *static_cast<WebSocketReader*>(self)->input_;
    const std::size_t count = std::min(size, input.size());
    std::copy_n(input.begin(), count, buffer);
    input = input.subspan(count);
    return count > 0 ? static_cast<ssize_t>(count) : -1;
  };
  if (wslay_frame_context_init(&context_, &callbacks, this) != 0) throw std::bad_alloc();
}

WebSocketReader::~WebSocketReader() { wslay_frame_context_free(context_); }

WebSocketReader::Status WebSocketReader::read(Bytes& input) {
  if (status_ == Status::frame) recycle(message_);
  if (status_ == Status::frame || status_ == Status::ping) status_ = Status::need_more;
  input_ = &input;
  while (status_ == Status::need_more) {
    wslay_frame_iocb fragment{};
    const ssize_t result = wslay_frame_recv(context_, &fragment);
    if (result == WSLAY_ERR_WANT_READ) {
      if (input.empty()) break;
    } else if (result < 0) {
      status_ = malformed("a WebSocket frame has a bad header");
    } else {
      if (fragment_bytes_left_ == 0) status_ = begin_fragment(fragment);
      if (status_ == Status::need_more) status_ = continue_fragment(fragment);
    }
  }
  input_ = nullptr;
  return status_;
}

WebSocketReader::Status WebSocketReader::begin_fragment(const wslay_frame_iocb& fragment) {
  if (fragment.rsv != 0) return malformed("a WebSocket frame uses an extension");
  if (fragment.mask == 0) return malformed("a WebSocket frame is not masked");
  fragment_bytes_left_ = fragment.payload_length;
  switch (fragment.opcode) {
    case WSLAY_PING:
    case WSLAY_PONG:
    case WSLAY_CONNECTION_CLOSE:
      control_.clear();
      return Status::need_more;
    case WSLAY_BINARY_FRAME:
    case WSLAY_CONTINUATION_FRAME:
      if (inside_message_ != (fragment.opcode == WSLAY_CONTINUATION_FRAME)) {
        return malformed("WebSocket fragments are out of order");
      }
      inside_message_ = true;
      return message_.size() + fragment.payload_length > kPrefixBytes + max_frame_bytes_
                 ? Status::too_large
                 : Status::need_more;
    default:
      return malformed("WebSocket messages must be binary");
  }
}

WebSocketReader::Status WebSocketReader::continue_fragment(const wslay_frame_iocb& fragment) {
  const bool is_control = wslay_is_ctrl_frame(fragment.opcode) != 0;
  append(is_control ? control_ : message_, {fragment.data, fragment.data_length});
  fragment_bytes_left_ -= fragment.data_length;
  if (fragment_bytes_left_ > 0 || fragment.fin == 0) return Status::need_more;
  if (fragment.opcode == WSLAY_PING) return Status::ping;
  if (fragment.opcode == WSLAY_CONNECTION_CLOSE) return Status::close;
  return is_control ? Status::need_more : end_message();
}

WebSocketReader::Status WebSocketReader::end_message() {
  inside_message_ = false;
  if (message_.size() <= kPrefixBytes ||
      read_prefix(message_.data()) != message_.size() - kPrefixBytes) {
    return malformed("a WebSocket message must hold exactly one frame, with its size prefix");
  }
  return Status::frame;
}

WebSocketReader::Status WebSocketReader::malformed(std::string_view complaint) {
  complaint_ = complaint;
  return Status::malformed;
}

}  // namespace mobmind::net
