#pragma once

// A replicator turns one world's frames into every client's snapshots and batches. It knows no
// socket, clock or World, and belongs to one thread. In short:
//
//   View& view = replicator.attach(subscriber, subscription);
//   while (replicator.send_piece()) {}
//   replicator.apply(frame);  // for each tick from 0

#include <deque>
#include <functional>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "replication/history.h"
#include "replication/interest.h"
#include "replication/limits.h"
#include "replication/rewind.h"
#include "sim/api/frame.h"

namespace mobmind::replication {

// These are the totals since take_counts() was last called.
struct Counts {
  std::uint64_t batches = 0;
  std::uint64_t batches_without_cues = 0;
  std::uint64_t thinned_batches = 0;
  std::uint64_t events = 0;
  std::uint64_t pieces = 0;
};

class Replicator {
 public:
  explicit Replicator(int tick_rate, const Limits& limits = {});

  // A world with a past starts from its FullState: first these entities, then that frame.
  void restore(std::vector<EntityState> entities);
  // It sends one batch to each subscriber whose snapshot has begun.
  void apply(const Frame& frame, std::uint32_t tick_micros = 0, std::uint8_t overload = 0);
  // This is for a backlog: it sends nothing, and leaves every subscriber to start again from a
  // snapshot.
  void apply_silently(const Frame& frame);

  // Its snapshot goes out through send_piece().
  View& attach(Subscriber& subscriber, const Subscription& subscription,
               Encoding encoding = Encoding::plain);
  void subscribe(View& view, const Subscription& subscription);
  // The caller must not use the view again.
  void detach(View& view, bool resumable);
  // It throws away what the subscriber holds, and starts a new snapshot.
  void resync(View& view, ResyncCause cause);

  // It sends one piece of a snapshot to the next subscriber in turn that has room for it. If none
  // has, it returns false: call it again after a subscription, a tick or a drained queue.
  bool send_piece();
  bool has_pieces_to_send() const { return !waiting_.empty(); }

  struct Resumable {
    // It is null if it cannot be resumed.
    View* view = nullptr;
    std::string_view refusal;
  };
  Resumable find_stream(std::uint64_t stream, Tick tick) const;
  // It sends every batch after `tick`, to a view that find_stream() has just returned.
  void resume(View& view, Tick tick, Subscriber& subscriber);

  // It returns whether the view's client holds this entity.
  bool holds(const View& view, Slot slot, EntityId id) const;
  // It calls visit(entity, at) once for all who were within the radius at a tick of the last second
  // and are still in the world, and for some who were further off.
  void for_each_near(Vec3 centre, float radius, Tick tick,
                     const std::function<void(const EntityState&, Vec3)>& visit) const;
  bool has_player(EntityId id) const { return mirror_.player_position(id).has_value(); }
  Tick tick() const { return mirror_.tick(); }
  std::size_t history_bytes() const { return history_.memory_bytes(); }
  void shrink_history_to(std::size_t bytes) { history_.shrink_to(bytes); }
  Counts take_counts() { return std::exchange(counts_, {}); }

 private:
  // These are one event's numbers in this tick's record, in each encoding that was needed.
  using Numbers = std::array<std::optional<std::uint32_t>, kValueNames<Encoding>.size()>;

  // These handle one tick, in replicator.cpp.
  void prefetch_for(std::span<const Event> coming) const;
  void take_entity_event(const Event& event);
  void take_world_event(const Event& event);
  void take_fixture(const Event& event, const FixtureState& fixture);
  void introduce(Item item, Vec3 at);
  void hide_distant_jump(Item item, EntityId id, Vec3 to);
  void publish(const Event& event, Item item);
  void offer(const Event& event, View& view, Numbers& numbers);
  void follow_players();
  void move_region(View& view, const Region& region);
  void review_watchers(Item item);
  bool may_show(Item item, const View& view) const;
  void hide_from_strangers(Item item);
  std::optional<Event> warning_for(Item item, const View& view) const;
  void enter(Item item, View& view);
  void leave(Item item, View& view);
  void deliver();
  Bytes build_batch(const TickRecord& record, View& view, bool without_cues);

  // These keep a thin client within its budget and its link, in thinning.cpp.
  bool thin(View& view);
  double withhold_motion(View& view);
  double catch_up(View& view, double bytes);
  void restate(Slot slot, const Withheld& withheld, View& view);

  // These handle views and snapshots, in snapshots.cpp.
  Region region_for(const Subscription& subscription) const;
  void want_snapshot(View& view, const Subscription& subscription);
  bool begin_snapshot(View& view);
  void adopt(View& view, const Subscription& subscription);
  std::optional<Item> next_to_send(View& view);
  void send_piece_to(View& view);
  void end_stream(View& view);
  void make_blank(View& view);
  void drop_abandoned_views();
  std::size_t piece_bytes() const;
  bool has_room_for_piece(View& view) const;

  Limits limits_;
  Mirror mirror_;
  Interest interest_;
  History history_;
  Rewind rewind_;
  Counts counts_;
  // This is the latest Light, which ends every snapshot.
  std::optional<Event> light_;

  // The views stand by View::index, with gaps.
  std::vector<std::unique_ptr<View>> views_;
  std::vector<View*> whole_world_views_;
  std::unordered_map<EntityId, std::vector<View*>> followers_;
  std::unordered_map<std::uint64_t, View*> streams_;
  std::deque<View*> waiting_;
  std::vector<View*> detached_;

  // These belong to the current tick.
  TickRecord record_;
  std::vector<Item> moved_items_;
  std::vector<EntityId> moved_players_;
  std::unordered_map<Item, Numbers> arrivals_;
  std::unordered_map<Item, Numbers> departures_;
  std::unordered_map<Item, Numbers> repeated_warnings_;
  // These go by the entity and the kind of event.
  std::unordered_map<std::uint64_t, Numbers> restatements_;

  Encoder encoder_;
  // These hold the message that is being made.
  EncodedEvents piece_;
  std::vector<std::uint32_t> chosen_;
  std::vector<std::pair<float, Slot>> urgencies_;
};

}  // namespace mobmind::replication
