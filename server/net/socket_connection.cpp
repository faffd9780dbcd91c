#include "net/socket_connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mobmind::net {

namespace {

constexpr auto kNever = Clock::time_point::max();
// Encrypted bytes cannot be dropped, so only one TLS record is made ahead of the kernel.
constexpr std::size_t kRecordBytes = std::size_t{16} * 1024;
constexpr Duration kLeastLag{500};
constexpr Duration kStretchTime{100};
constexpr std::size_t kMostStretches = 64;

}  // namespace

void Port::load_tls() {
  if (options.tls_certificate_file.empty() && options.tls_key_file.empty()) return;
  auto identity =
      std::make_shared<const TlsIdentity>(options.tls_certificate_file, options.tls_key_file);
  const std::lock_guard lock(tls_mutex);
  tls.swap(identity);
}

std::unique_ptr<TlsSession> Port::begin_tls() {
  const std::lock_guard lock(tls_mutex);
  return tls ? std::make_unique<TlsSession>(*tls) : nullptr;
}

SocketConnection::SocketConnection(Port& port, Accepted accepted, std::uint64_t number,
                                   bool is_surplus)
    : port_(port),
      socket_(port.loop, accepted.socket),
      number_(number),
      tls_(port.begin_tls()),
      frames_(port.options.max_frame_bytes),
      is_surplus_(is_surplus),
      deadline_(port.loop),
      resumption_(port.loop),
      handshake_deadline_(Clock::now() + port.options.handshake_timeout),
      last_frame_at_(Clock::now()),
      idle_timeout_(port.options.idle_timeout),
      peer_(std::move(accepted.peer)) {
  watch_deadlines();
  wait_for_input();
}

// These functions receive.

void SocketConnection::wait_for_input() {
  if (!is_paused_ && !has_peer_ended_) socket_.when_ready(Descriptor::kRead, [this] { receive(); });
}

// There is one read a turn, so that a flood cannot starve the other connections.
void SocketConnection::receive() {
  if (phase_ == Phase::open) take_held();
  if (is_paused_ || phase_ == Phase::closed) return;
  const Transfer got = receive_some(socket_.number(), port_.received);
  if (got.error != 0) return fail(error_text(got.error));
  if (got.ended) return peer_ended();
  const Bytes input = Bytes(port_.received).first(got.bytes);
  if (phase_ != Phase::closing) tls_ ? decrypt(input) : take(input);
  wait_for_input();
}

void SocketConnection::decrypt(Bytes encrypted) {
  tls_->receive(encrypted);
  while (phase_ < Phase::closing) {
    const TlsSession::Decrypted got = tls_->decrypt(port_.received);
    if (!tls_->output().empty()) wait_for_room();
    if (!got.failure.empty()) {
      send_some(socket_.number(), tls_->output());
      return fail("TLS: " + got.failure);
    }
    // Held frames come first; the socket's own end will follow them.
    if (got.ended && !is_paused_) return begin_closing(CloseCause::peer);
    if (got.bytes == 0) return;
    take(Bytes(port_.received).first(got.bytes));
  }
}

void SocketConnection::take(Bytes input) {
  if (phase_ == Phase::open && !held_.empty()) return append(held_, input);
  if (phase_ == Phase::sniffing) return sniff(input);
  if (phase_ == Phase::upgrading) upgrade(input);
  while (phase_ == Phase::open && !is_paused_) {
    if (!(websocket_ ? deliver_from_websocket(input) : deliver_from_stream(input))) break;
  }
  if (phase_ == Phase::open) append(held_, input);
}

void SocketConnection::take_held() { take(std::exchange(held_, {})); }

// As a size prefix, "GET " would be 517 MiB, which no frame may be.
void SocketConnection::sniff(Bytes& input) {
  const Bytes get = bytes_of("GET ");
  append(held_, input);
  const std::size_t known = std::min(held_.size(), get.size());
  if (!port_.options.websocket || !std::equal(held_.data(), held_.data() + known, get.begin())) {
    open();
  } else if (known == get.size()) {
    phase_ = Phase::upgrading;
    handshake_ =
        std::make_unique<WebSocketHandshake>(port_.options.allowed_origins, port_.is_loopback);
  } else {
    return;
  }
  take_held();
}

void SocketConnection::upgrade(Bytes& input) {
  const auto status = handshake_->read(input);
  if (status == WebSocketHandshake::Status::need_more) return;
  const auto handshake = std::move(handshake_);
  write({}, bytes_of(handshake->response()), 0);
  if (phase_ == Phase::closed) return;
  if (status == WebSocketHandshake::Status::refused) {
    port_.report(peer_, handshake->refusal());
    return begin_closing(CloseCause::local);
  }
  websocket_ = std::make_unique<WebSocketReader>(frames_.max_frame_bytes());
  open();
}

void SocketConnection::open() {
  phase_ = Phase::open;
  handler_ = port_.on_accept(*this);
  if (!handler_) return close({});
  if (is_surplus_) {
    fault(Fault::too_many_connections,
          fmt::format("the server is at its limit of open files, or of {} connections",
                      port_.options.max_connections));
  }
  watch_deadlines();
}

bool SocketConnection::deliver_from_stream(Bytes& input) {
  if (!port_.options.framed) {
    if (!input.empty()) deliver(std::exchange(input, {}));
    return false;
  }
  const FrameReader::Status status = frames_.read(input);
  if (status == FrameReader::Status::frame) deliver(frames_.frame());
  if (status == FrameReader::Status::empty) fault(Fault::malformed_frame, "a frame is empty");
  if (status == FrameReader::Status::too_large) {
    fault(Fault::frame_too_large, fmt::format("a frame of {} bytes is over the limit of {}",
                                              frames_.claimed_bytes(), frames_.max_frame_bytes()));
  }
  return status != FrameReader::Status::need_more;
}

bool SocketConnection::deliver_from_websocket(Bytes& input) {
  using Status = WebSocketReader::Status;
  const Status status = websocket_->read(input);
  const Bytes payload = websocket_->payload();
  if (status == Status::frame) deliver(payload);
  // A peer that pings and never reads must not grow the queue.
  if (status == Status::ping && queued_bytes() < kRecordBytes) {
    write(WebSocketHeader(WebSocketHeader::kPong, payload.size()).bytes(), payload, 0);
  }
  if (status == Status::close) begin_closing(CloseCause::peer);
  if (status == Status::malformed) fault(Fault::malformed_frame, websocket_->complaint());
  if (status == Status::too_large) {
    fault(Fault::frame_too_large,
          fmt::format("a frame is over the limit of {} bytes", frames_.max_frame_bytes()));
  }
  return status != Status::need_more;
}

void SocketConnection::deliver(Bytes frame) {
  last_frame_at_ = Clock::now();
  handler_->on_frame(frame);
}

void SocketConnection::peer_ended() {
  has_peer_ended_ = true;
  phase_ == Phase::closing ? continue_closing() : begin_closing(CloseCause::peer);
}

void SocketConnection::set_max_frame_bytes(std::size_t bytes) {
  frames_.set_max_frame_bytes(bytes);
  if (websocket_) websocket_->set_max_frame_bytes(bytes);
}

void SocketConnection::pause_reading() {
  if (phase_ == Phase::open) is_paused_ = true;
}

void SocketConnection::resume_reading() {
  if (!std::exchange(is_paused_, false) || phase_ != Phase::open) return;
  last_frame_at_ = Clock::now();
  watch_deadlines();
  resumption_.after({}, [this] {
    take_held();
    wait_for_input();
  });
}

// These functions send.

void SocketConnection::send(Bytes frame, std::uint64_t tag) {
  if (phase_ != Phase::open || frame.empty()) return;
  if (!websocket_) return write({}, frame, tag);
  write(WebSocketHeader(WebSocketHeader::kBinary, frame.size()).bytes(), frame, tag);
}

void SocketConnection::write(Bytes header, Bytes body, std::uint64_t tag) {
  // A large frame goes at once, so that waiting for the senders never looks like a slow reader.
  if (port_.senders && phase_ == Phase::open && (is_enlisted_ || queued_bytes() == 0)) {
    constexpr std::size_t kMostGathered = 4096;
    queue_.push(header, body, tag, 0);
    if (queued_bytes() > kMostGathered) return flush();
    if (!std::exchange(is_enlisted_, true)) port_.senders->enlist(*this);
    return;
  }
  if (queued_bytes() > 0) return queue_.push(header, body, tag, 0);
  if (tls_) {
    queue_.push(header, body, tag, 0);
    return flush();
  }
  const Transfer sent = header.empty() ? send_some(socket_.number(), body)
                                       : send_some(socket_.number(), std::array{header, body});
  note_sent(sent.bytes, Clock::now());
  if (sent.bytes == header.size() + body.size()) return;
  if (sent.error != 0) return fail(error_text(sent.error));
  queue_.push(header, body, tag, sent.bytes);
  wait_for_room();
}

void SocketConnection::wait_for_room() {
  socket_.when_ready(Descriptor::kWrite, [this] { go_on_sending(); });
}

void SocketConnection::go_on_sending() {
  flush();
  if (phase_ == Phase::closing) continue_closing();
  if (phase_ == Phase::open && queued_bytes() == 0) handler_->on_drained();
}

void SocketConnection::flush() {
  pour();
  if (!send_failure_.empty()) return fail(send_failure_);
  if (queued_bytes() > 0) wait_for_room();
}

void SocketConnection::pour() {
  while (queued_bytes() > 0 && send_failure_.empty() && pour_once()) {
  }
}

void SocketConnection::finish_pouring() {
  is_enlisted_ = false;
  go_on_sending();
}

bool SocketConnection::pour_once() {
  std::array<Bytes, kMostPieces> pieces;
  const std::size_t count = queue_.peek(pieces);
  const Clock::time_point queued_at = count > 0 ? queue_.oldest_time() : Clock::now();
  if (tls_ && tls_->output().empty()) {
    const Bytes record = pieces[0].first(std::min(pieces[0].size(), kRecordBytes));
    if (!tls_->encrypt(record)) {
      send_failure_ = "TLS: cannot encrypt";
      return false;
    }
    queue_.consume(record.size());
  }
  const Transfer sent = tls_ ? send_some(socket_.number(), tls_->output())
                             : send_some(socket_.number(), std::span(pieces).first(count));
  tls_ ? tls_->consume_output(sent.bytes) : queue_.consume(sent.bytes);
  note_sent(sent.bytes, queued_at);
  if (sent.error != 0) send_failure_ = error_text(sent.error);
  return sent.bytes > 0;
}

std::size_t SocketConnection::queued_bytes() const {
  if (phase_ == Phase::closed) return 0;
  return queue_.bytes() + (tls_ ? tls_->output().size() : 0);
}

Connection::Dropped SocketConnection::drop_unsent() {
  return phase_ == Phase::open ? queue_.drop_unsent() : Dropped{};
}

void SocketConnection::note_sent(std::size_t bytes, Clock::time_point queued_at) {
  if (bytes == 0) return;
  sent_bytes_ += bytes;
  if (stretches_.empty() || queued_at - stretches_.back().queued_at > kStretchTime) {
    stretches_.push_back({.queued_at = queued_at});
  }
  stretches_.back().end = sent_bytes_;
  // Measuring forgets the stretches that have arrived, and nobody else may be asking.
  if (stretches_.size() > kMostStretches) lag();
}

// The kernel is asked only when the answer could matter, which is twice a second on a good link.
Duration SocketConnection::lag() {
  if (phase_ == Phase::closed) return {};
  const Clock::time_point now = Clock::now();
  if (!stretches_.empty() && now - stretches_.front().queued_at >= kLeastLag) {
    const std::size_t held = unacknowledged_bytes(socket_.number());
    while (!stretches_.empty() && stretches_.front().end + held <= sent_bytes_) {
      stretches_.pop_front();
    }
  }
  Clock::time_point oldest = queue_.empty() ? now : queue_.oldest_time();
  if (!stretches_.empty()) oldest = std::min(oldest, stretches_.front().queued_at);
  return now - oldest < kLeastLag ? Duration() : std::chrono::floor<Duration>(now - oldest);
}

// These functions keep the deadlines. The timer is not set again for each frame: it looks at the
// time of the last one.

void SocketConnection::finish_handshake() {
  handshake_deadline_ = kNever;
  watch_deadlines();
}

void SocketConnection::set_idle_timeout(Duration timeout) {
  idle_timeout_ = timeout;
  last_frame_at_ = Clock::now();
  watch_deadlines();
}

void SocketConnection::watch_deadlines() {
  if (phase_ >= Phase::closing) return;
  const bool can_idle = phase_ == Phase::open && !is_paused_ && idle_timeout_ > Duration::zero();
  const Clock::time_point next = std::min<Clock::time_point>(
      handshake_deadline_, can_idle ? last_frame_at_ + idle_timeout_ : kNever);
  if (next == kNever) return deadline_.cancel();
  deadline_.at(next, [this] { check_deadlines(); });
}

void SocketConnection::check_deadlines() {
  const Clock::time_point now = Clock::now();
  if (now >= handshake_deadline_) {
    const std::string why =
        fmt::format("no handshake within {} ms", port_.options.handshake_timeout.count());
    if (phase_ == Phase::sniffing && (!tls_ || tls_->is_established())) open();
    return phase_ < Phase::open ? fail(why) : fault(Fault::handshake_timeout, why);
  }
  if (!is_paused_ && idle_timeout_ > Duration::zero() && now >= last_frame_at_ + idle_timeout_) {
    return fault(Fault::idle_timeout,
                 fmt::format("nothing heard for {} ms", idle_timeout_.count()));
  }
  watch_deadlines();
}

// These functions close.

void SocketConnection::fault(Fault fault, std::string_view detail) {
  if (phase_ != Phase::open) return;
  handler_->on_fault(fault, detail);
  close({});
}

void SocketConnection::close(Bytes last_frame) {
  send(last_frame, 0);
  begin_closing(CloseCause::local);
}

void SocketConnection::abort() { finish(CloseCause::local, ""); }

void SocketConnection::begin_closing(CloseCause cause) {
  if (phase_ >= Phase::closing) return;
  phase_ = Phase::closing;
  close_cause_ = cause;
  is_paused_ = false;
  resumption_.cancel();
  deadline_.after(port_.options.close_timeout,
                  [this] { finish(close_cause_, "the peer did not close in time"); });
  if (websocket_) {
    constexpr std::array<std::uint8_t, 2> kNormalClosure{1000 / 256, 1000 % 256};
    write(WebSocketHeader(WebSocketHeader::kClose, kNormalClosure.size()).bytes(), kNormalClosure,
          0);
  }
  wait_for_input();
  continue_closing();
}

void SocketConnection::continue_closing() {
  if (phase_ != Phase::closing || queued_bytes() > 0) return;
  if (!std::exchange(has_ended_sending_, true) && tls_) {
    tls_->end_sending();
    flush();
    if (queued_bytes() > 0) return;
  }
  end_sending(socket_.number());
  if (has_peer_ended_) finish(close_cause_, "");
}

void SocketConnection::fail(std::string why) {
  if (phase_ < Phase::open) port_.report(peer_, why);
  finish(phase_ == Phase::closing ? close_cause_ : CloseCause::broken, std::move(why));
}

void SocketConnection::finish(CloseCause cause, std::string detail) {
  if (phase_ == Phase::closed) return;
  phase_ = Phase::closed;
  socket_.close();
  resumption_.cancel();
  deadline_.after({}, [this, cause, detail = std::move(detail)] {
    if (handler_) handler_->on_closed(cause, detail);
    port_.release(*this);
  });
}

}  // namespace mobmind::net
