#include "outbox.h"

#include <algorithm>

namespace mobmind::client {

namespace {

constexpr std::size_t kCommandsPerFrame = 1024;
constexpr std::size_t kMostUndurable = 65'536;

Result lost(std::string why) { return {.lost = true, .message = std::move(why)}; }

std::vector<RefusedEntry> refused_entries(const wire::CommandResult& result) {
  std::vector<RefusedEntry> entries;
  if (result.refused() == nullptr) return entries;
  for (const wire::RefusedEntry* entry : *result.refused()) {
    entries.push_back(
        {entry->index(), entry->id(), entry->refusal(), std::string(text_of(entry->message()))});
  }
  return entries;
}

}  // namespace

void Outbox::add(Pending pending) {
  if (unanswered() < max_pending_) return waiting_.push_back(std::move(pending));
  fail(std::move(pending), {.refusal = wire::Refusal::busy,
                            .message = std::to_string(max_pending_) +
                                       " commands and requests already await an answer"});
}

void Outbox::flush() {
  while (is_connected_ && !waiting_.empty()) {
    std::holds_alternative<PendingCommand>(waiting_.front()) ? flush_commands() : flush_request();
  }
}

void Outbox::flush_commands() {
  std::size_t count = 0;
  for (; count < std::min(waiting_.size(), kCommandsPerFrame); ++count) {
    auto* command = std::get_if<PendingCommand>(&waiting_[count]);
    if (command == nullptr) break;
    if (command->sequence == 0) command->sequence = ++last_sequence_;
  }
  for (encode_commands(count); !frame_fits(); encode_commands(count)) {
    count /= 2;
    if (count == 0) return fail_oversized();
  }
  keep_frame();
  for (; count > 0; --count) {
    auto& command = std::get<PendingCommand>(waiting_.front());
    const std::uint64_t sequence = command.sequence;
    commands_.emplace(sequence, std::move(command));
    waiting_.pop_front();
  }
}

void Outbox::encode_commands(std::size_t count) {
  builder_.Clear();
  std::vector<flatbuffers::Offset<wire::Command>> tables(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto& pending = std::get<PendingCommand>(waiting_[i]);
    tables[i] = wire::CreateCommand(builder_, pending.sequence, pending.command.kind,
                                    pending.command.write(builder_));
  }
  finish(wire::CreateCommands(builder_, builder_.CreateVector(tables)));
}

void Outbox::flush_request() {
  auto& request = std::get<PendingRequest>(waiting_.front());
  builder_.Clear();
  finish(wire::CreateRequestDirect(builder_, ++last_request_, request.kind, request.write(builder_),
                                   request.world.empty() ? nullptr : request.world.c_str()));
  if (!frame_fits()) return fail_oversized();
  keep_frame();
  requests_.emplace(last_request_, std::move(request));
  waiting_.pop_front();
}

bool Outbox::frame_fits() const {
  return builder_.GetSize() <= sizeof(flatbuffers::uoffset_t) + max_frame_bytes_;
}

void Outbox::keep_frame() {
  const std::uint8_t* frame = builder_.GetBufferPointer();
  frames_.insert(frames_.end(), frame, frame + builder_.GetSize());
}

bool Outbox::take_frames(std::vector<std::uint8_t>& output) {
  if (frames_.empty()) return false;
  output.insert(output.end(), frames_.begin(), frames_.end());
  frames_.clear();
  return true;
}

void Outbox::connect(const wire::Welcome& welcome) {
  is_connected_ = true;
  max_frame_bytes_ = welcome.max_frame_bytes();
  is_journalled_ = welcome.journalled();
  const std::uint64_t epoch = welcome.world() != nullptr ? welcome.world()->epoch() : 0;
  if (std::exchange(epoch_, epoch) != epoch || !welcome.host_known()) {
    forget_up_to(welcome.last_sequence());
    for (PendingCommand& undone : std::exchange(undurable_, {})) {
      const std::uint64_t sequence = undone.sequence;
      commands_.emplace(sequence, std::move(undone));
    }
  }
  if (welcome.host_known()) {
    for (auto sent = commands_.rbegin(); sent != commands_.rend(); ++sent) {
      waiting_.emplace_front(std::move(sent->second));
    }
  } else {
    for (auto& sent : commands_) {
      fail(std::move(sent.second), lost("the world no longer knows this host"));
    }
  }
  commands_.clear();
  last_sequence_ = std::max<std::uint64_t>(last_sequence_, welcome.last_sequence());
}

void Outbox::disconnect(bool will_retry) {
  is_connected_ = false;
  frames_.clear();
  for (auto& sent : std::exchange(requests_, {})) {
    fail(std::move(sent.second), lost("the connection ended before the reply"));
  }
  if (will_retry) return;
  for (auto& sent : std::exchange(commands_, {})) {
    fail(std::move(sent.second), lost("the connection ended before the result"));
  }
  for (Pending& unsent : waiting_) fail(std::move(unsent), lost("the client has stopped"));
  waiting_.clear();
}

void Outbox::resolve(const wire::Results& results) {
  forget_up_to(results.durable());
  if (results.results() == nullptr) return;
  for (const wire::CommandResult* result : *results.results()) {
    auto sent = commands_.extract(result->sequence());
    if (sent.empty()) continue;
    const ResultCallback done = std::exchange(sent.mapped().done, nullptr);
    if (is_journalled_ && result->refusal() == wire::Refusal::none) {
      undurable_.push_back(std::move(sent.mapped()));
      forget_up_to(results.durable());
    }
    if (!done) continue;
    done({.refusal = result->refusal(),
          .message = std::string(text_of(result->message())),
          .tick = result->tick(),
          .id = result->id(),
          .refused = refused_entries(*result)});
  }
}

void Outbox::forget_up_to(std::uint64_t sequence) {
  while (!undurable_.empty() &&
         (undurable_.front().sequence <= sequence || undurable_.size() > kMostUndurable)) {
    undurable_.pop_front();
  }
}

void Outbox::resolve(const wire::Reply& reply) {
  const auto sent = requests_.extract(reply.id());
  if (sent.empty()) return;
  const PendingRequest& request = sent.mapped();
  Result result{.refusal = reply.refusal(),
                .message = std::string(text_of(reply.message())),
                .tick = reply.tick()};
  const bool has_answer = reply.body_type() == request.answer && reply.body() != nullptr;
  if (result.ok() && request.answer != wire::ReplyBody::NONE && !has_answer) {
    result = lost("the reply is of the wrong kind");
  }
  request.done(result, result.ok() ? reply.body() : nullptr);
}

void Outbox::fail(Pending pending, Result result) {
  failed_.emplace_back(std::move(pending), std::move(result));
}

void Outbox::fail_oversized() {
  fail(std::move(waiting_.front()),
       {.refusal = wire::Refusal::limit,
        .message = "it does not fit in a frame of " + std::to_string(max_frame_bytes_) + " bytes"});
  waiting_.pop_front();
}

void Outbox::settle() {
  for (const auto& failure : std::exchange(failed_, {})) {
    const auto* command = std::get_if<PendingCommand>(&failure.first);
    if (command == nullptr) {
      std::get<PendingRequest>(failure.first).done(failure.second, nullptr);
    } else if (command->done) {
      command->done(failure.second);
    }
  }
}

}  // namespace mobmind::client
