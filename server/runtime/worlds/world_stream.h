#pragma once

// A world stream is the network thread's side of one world. It turns the world's ticks into batches
// and results for the clients that have joined it.

#include "replication/replicator.h"
#include "runtime/worlds/host_registry.h"

namespace mobmind::runtime {

class WorldStream : public std::enable_shared_from_this<WorldStream>, QueueMemory::Holder {
 public:
  WorldStream(NetworkContext& context, WorldInfo world)
      : Holder(context.queue_memory),
        info(std::move(world)),
        replicator(static_cast<int>(info.tick_rate), context.settings.replication),
        hosts(context, info),
        parting_timer(context.loop),
        end_timer(context.loop),
        context_(context) {}
  ~WorldStream() override { context_.stats.history_bytes -= counted_history_; }

  void take_tick(TickOutput& output);
  void send_status();
  // It sees to it that the snapshots which are under way move on.
  void send_pieces_soon();

  WorldInfo info;
  replication::Replicator replicator;
  HostRegistry hosts;
  std::set<Client*> clients;
  // It is null unless the world is recorded.
  std::shared_ptr<store::Recording> recording;
  bool is_replay = false;
  // The world has stopped ticking, and waits for the archive before its clients are closed.
  bool is_leaving = false;

  // This made it, or only names it if it was recovered without an order.
  request::CreateWorld wanted;
  // It runs while the world waits for a good moment to pass to its heir.
  net::Timer parting_timer;

  // It is destroyed after so many seconds without a player, unless that is 0.
  float expire_after = 0;
  bool is_empty = false;
  // Whoever destroyed it is answered once the ledger's mark has reached `end_mark`.
  Caller destroyer;
  std::optional<std::uint64_t> end_mark;
  // It runs while the world is empty, and again while its erasure is under way.
  net::Timer end_timer;

 private:
  void send_pieces();
  void count_history();
  std::size_t held_bytes() const override { return replicator.history_bytes(); }
  void shed() override;

  NetworkContext& context_;
  std::size_t counted_history_ = 0;
  bool has_pieces_due_ = false;
};

}  // namespace mobmind::runtime
