#include "net/send_queue.h"

#include <algorithm>

namespace mobmind::net {

void SendQueue::push(Bytes header, Bytes body, std::uint64_t tag, std::size_t sent) {
  const std::size_t sent_of_header = std::min(sent, header.size());
  Frame& frame = frames_.emplace_back();
  frame.queued_at = Clock::now();
  frame.tag = sent == 0 ? tag : 0;
  frame.bytes.reserve(header.size() + body.size() - sent);
  append(frame.bytes, header.subspan(sent_of_header));
  append(frame.bytes, body.subspan(sent - sent_of_header));
  bytes_ += frame.bytes.size();
}

std::size_t SendQueue::peek(std::span<Bytes> pieces) const {
  const std::size_t count = std::min(pieces.size(), frames_.size());
  for (std::size_t i = 0; i < count; ++i) {
    pieces[i] = Bytes(frames_[i].bytes).subspan(frames_[i].sent);
  }
  return count;
}

void SendQueue::consume(std::size_t count) {
  bytes_ -= count;
  while (count > 0) {
    Frame& frame = frames_.front();
    const std::size_t part = std::min(count, frame.bytes.size() - frame.sent);
    frame.sent += part;
    frame.tag = 0;
    count -= part;
    if (frame.sent == frame.bytes.size()) frames_.pop_front();
  }
}

Connection::Dropped SendQueue::drop_unsent() {
  Connection::Dropped dropped;
  for (const Frame& frame : frames_) {
    if (frame.tag == 0) continue;
    if (dropped.frames++ == 0) dropped.first_tag = frame.tag;
    dropped.bytes += frame.bytes.size();
  }
  std::erase_if(frames_, [](const Frame& frame) { return frame.tag != 0; });
  bytes_ -= dropped.bytes;
  return dropped;
}

}  // namespace mobmind::net
