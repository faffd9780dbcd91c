#include "runtime/worlds/world_stream.h"

namespace mobmind::runtime {

namespace {

// After this many pieces, frames and sockets get their turn.
constexpr int kPiecesAtOnce = 4;

}  // namespace

void WorldStream::take_tick(TickOutput& output) {
  const Frame& frame = *output.frame;
  const Clock::time_point start = Clock::now();
  replicator.restore(std::move(output.restored));
  if (!output.on_request && output.pipe->exceeds(context_.settings, 1)) {
    replicator.apply_silently(frame);
  } else {
    replicator.apply(frame, output.micros, output.overload);
    send_pieces_soon();
  }
  info.tick = frame.tick;
  info.content = std::move(output.content);
  info.mobs = frame.counts.mobs;
  info.players = frame.counts.players;
  hosts.send_results(std::move(output.results));
  output.pipe->give_back(std::move(output.frame));

  const replication::Counts counts = replicator.take_counts();
  Stats& stats = context_.stats;
  count_history();
  stats.thinned_batches += counts.thinned_batches;
  stats.sent_events += counts.events;
  stats.batches_without_cues += counts.batches_without_cues;
  stats.replication_seconds.observe(seconds_of(Clock::now() - start));
}

void WorldStream::count_history() {
  const std::size_t before = std::exchange(counted_history_, replicator.history_bytes());
  context_.stats.history_bytes += counted_history_ - before;
  if (counted_history_ > before) context_.queue_memory.note_growth(counted_history_ - before);
}

void WorldStream::shed() {
  replicator.shrink_history_to(replicator.history_bytes() / 2);
  count_history();
}

void WorldStream::send_status() {
  // It walks a copy, since a client that cannot take the message leaves.
  for (Client* client : std::set<Client*>(clients)) client->send_status({info.tick, info.paused});
}

void WorldStream::send_pieces_soon() {
  if (!replicator.has_pieces_to_send() || std::exchange(has_pieces_due_, true)) return;
  context_.loop.post([weak = weak_from_this()] {
    if (const std::shared_ptr<WorldStream> stream = weak.lock()) stream->send_pieces();
  });
}

void WorldStream::send_pieces() {
  has_pieces_due_ = false;
  int sent = 0;
  while (sent < kPiecesAtOnce && replicator.send_piece()) ++sent;
  if (sent == kPiecesAtOnce) send_pieces_soon();
}

}  // namespace mobmind::runtime
