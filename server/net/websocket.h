#pragma once

// A WebSocket reader cuts a client's bytes, after the handshake, into frames: one in each binary
// message.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "net/bytes.h"

struct wslay_frame_context;
struct wslay_frame_iocb;

namespace mobmind::net {

// This is what a server writes before a payload.
class WebSocketHeader {
 public:
  enum Opcode : std::uint8_t { kBinary = 2, kClose = 8, kPong = 10 };

  WebSocketHeader(Opcode opcode, std::size_t payload_bytes);
  Bytes bytes() const { return Bytes(bytes_).first(size_); }

 private:
  std::array<std::uint8_t, 10> bytes_{};
  std::size_t size_ = 2;
};

class WebSocketReader {
 public:
  enum class Status { need_more, frame, ping, close, too_large, malformed };

  explicit WebSocketReader(std::size_t max_frame_bytes);
  ~WebSocketReader();
  WebSocketReader(const WebSocketReader&) = delete;
  WebSocketReader& operator=(const WebSocketReader&) = delete;

  // It takes bytes off the front of `input`, and may keep more than it has reported: call it until
  // it says need_more, even when the input is empty. The last three answers are final.
  Status read(Bytes& input);
  // It returns the aligned frame, or the payload of the ping. Either is valid until the next
  // read().
  Bytes payload() const { return status_ == Status::frame ? message_ : control_; }
  // This says why it is malformed.
  std::string_view complaint() const { return complaint_; }
  void set_max_frame_bytes(std::size_t bytes) { max_frame_bytes_ = bytes; }

 private:
  Status begin_fragment(const wslay_frame_iocb& fragment);
  Status continue_fragment(const wslay_frame_iocb& fragment);
  Status end_message();
  Status malformed(std::string_view complaint);

  wslay_frame_context* context_ = nullptr;
  Bytes* input_ = nullptr;
  std::size_t max_frame_bytes_;
  Status status_ = Status::need_more;
  std::string_view complaint_;
  std::uint64_t fragment_bytes_left_ = 0;
  bool inside_message_ = false;
  std::vector<std::uint8_t> message_;
  std::vector<std::uint8_t> control_;
};

}  // namespace mobmind::net
