#pragma once

// A view is what one client holds of a world. It outlives its connection for a while, and goes on
// noting the events that the client would have been sent, so that the client can resume.

#include <optional>
#include <unordered_map>
#include <vector>

#include "replication/encoding.h"
#include "replication/mirror.h"
#include "replication/region.h"
#include "replication/subscription.h"

namespace mobmind::replication {

// This is what a thinned client has not yet been told about one entity.
struct Withheld {
  Tick since = 0;
  bool motion = false;
  bool placement = false;
  bool animation = false;
};

struct View {
  enum class Stage : std::uint8_t {
    // It holds nothing, and gets no batch before a snapshot has begun.
    blank,
    filling,
    complete,
  };

  // What every event needs comes first, to share a cache line.
  KindMask kinds;
  // These are this tick's events, as numbers in its TickRecord.
  std::vector<std::uint32_t> events;

  Recipient recipient;

  std::uint32_t index = 0;
  Stage stage = Stage::blank;
  // It is null while the view is detached.
  Subscriber* subscriber = nullptr;
  Tick detached_at = 0;
  Subscription subscription;
  // A snapshot for this is due.
  std::optional<Subscription> wanted;
  // The next snapshot with a reset tells the client this.
  std::optional<ResyncCause> resync_cause;
  // Things enter inside this, and leave outside region.widened().
  Region region;

  // A view of the whole world holds every slot and fixture below these.
  std::uint32_t slots_sent = 0;
  std::uint32_t fixtures_sent = 0;
  // This is what the snapshot of a region has yet to look at.
  std::vector<Cell> cells_to_send;
  std::vector<Item> items_to_send;
  bool waits_for_piece = false;

  // A thin client may be sent this many more bytes now. It is negative after a burst.
  double credit = 0;
  std::unordered_map<Slot, Withheld> withheld;

  // This is the key for resuming from `stream_start` or later, and 0 while there is none.
  std::uint64_t stream = 0;
  Tick stream_start = 0;

  bool follows(EntityId id) const {
    return subscription.interest == InterestKind::follow && subscription.player == id;
  }
  // Of the players' clients, only its own is told where a hidden player is. 0 is no such player.
  bool may_locate(EntityId hidden) const {
    return hidden == kNoEntity || subscription.interest != InterestKind::follow ||
           subscription.player == hidden;
  }
  bool holds_by_count(Item item) const {
    return index_of(item) < (is_fixture(item) ? fixtures_sent : slots_sent);
  }
};

}  // namespace mobmind::replication
