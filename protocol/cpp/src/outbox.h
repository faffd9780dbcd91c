#pragma once

// The outbox numbers, frames and resends what a session sends.

#include <deque>
#include <map>
#include <variant>

#include "mobmind/commands.h"

namespace mobmind::client {

using ReplyCallback = std::function<void(const Result&, const void* body)>;

// This is all that a session sends, and the commands and requests that await an answer.
class Outbox {
 public:
  struct PendingCommand {
    Command command;
    ResultCallback done;
    // This is given when it is first sent, because only a Welcome says which numbers are free.
    std::uint64_t sequence = 0;
  };
  struct PendingRequest {
    wire::RequestBody kind;
    TableWriter write;
    wire::ReplyBody answer;
    ReplyCallback done;
    std::string world;
  };
  using Pending = std::variant<PendingCommand, PendingRequest>;

  explicit Outbox(std::size_t max_pending) : max_pending_(max_pending) {}

  // This frames a message at once. `write` returns its body.
  template <class Write>
  void put(Write write) {
    builder_.Clear();
    finish(write(builder_));
    keep_frame();
  }
  void add(Pending pending);
  // This frames the commands and requests that wait, if there is a connection.
  void flush();
  // This returns whether there was any.
  bool take_frames(std::vector<std::uint8_t>& output);

  void connect(const wire::Welcome& welcome);
  void disconnect(bool will_retry);
  void resolve(const wire::Results& results);
  void resolve(const wire::Reply& reply);
  // This calls back for what has failed. Failures are put off so that no callback runs inside
  // add().
  void settle();

  std::size_t pending() const { return unanswered() + failed_.size(); }

 private:
  template <class Body>
  void finish(flatbuffers::Offset<Body> body) {
    builder_.FinishSizePrefixed(wire::CreateClientMessage(
        builder_, wire::ClientBodyTraits<Body>::enum_value, body.Union()));
  }
  void keep_frame();
  bool frame_fits() const;
  void flush_commands();
  void flush_request();
  void encode_commands(std::size_t count);
  void fail(Pending pending, Result result);
  void fail_oversized();
  void forget_up_to(std::uint64_t sequence);
  std::size_t unanswered() const { return waiting_.size() + commands_.size() + requests_.size(); }

  std::size_t max_pending_;
  bool is_connected_ = false;
  bool is_journalled_ = false;
  std::uint64_t epoch_ = 0;
  std::size_t max_frame_bytes_ = 0;
  std::uint64_t last_sequence_ = 0;
  std::uint64_t last_request_ = 0;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<std::uint8_t> frames_;
  std::deque<Pending> waiting_;
  // These have been sent, and are kept by number.
  std::map<std::uint64_t, PendingCommand> commands_;
  // These were applied by a server with a journal, but are not yet safe from a crash.
  std::deque<PendingCommand> undurable_;
  std::map<std::uint64_t, PendingRequest> requests_;
  std::vector<std::pair<Pending, Result>> failed_;
};

}  // namespace mobmind::client
