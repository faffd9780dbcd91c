#pragma once

// A subscription says what a client wants to be told, and a subscriber takes what it is sent.

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "core/ids.h"
#include "core/math.h"
#include "core/reflect.h"

namespace mobmind::replication {

using Bytes = std::span<const std::uint8_t>;

// Bit n stands for the value n of the schema's EventBody.
using KindMask = std::bitset<256>;

MOBMIND_ENUM(InterestKind, none, world, area, follow)

MOBMIND_ENUM(Encoding, plain, compact)

// Empty batches alone take over half of this, in bytes a second.
inline constexpr std::uint32_t kLeastBudget = 2000;
inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

struct Subscription {
  std::uint32_t id = 0;
  InterestKind interest = InterestKind::none;
  Vec2 min{0};
  Vec2 max{0};
  EntityId player = kNoEntity;
  float radius = 0;
  KindMask kinds = ~KindMask();
  // A host may take each Attack for a blow to deal, so it is never told of one twice.
  bool repeats_warnings = true;
  bool thin = false;
  // This is in bytes a second, and 0 is no limit.
  std::uint32_t budget = 0;

  // Its interest is empty once the followed player has left, or it would spy on that place.
  bool ends_with_player = false;

  bool operator==(const Subscription&) const = default;
};

MOBMIND_ENUM(ResyncCause, slow_reader, server_behind)

// This says how far a client is behind what it has been sent.
struct Backlog {
  // These bytes wait in the server's memory.
  std::size_t bytes = 0;
  // This is the age of the oldest frame that has not reached the client, wherever it waits.
  double seconds = 0;
  // This is how many bytes a second a thin client can be sent without falling further behind.
  double link_rate = kUnlimited;
};

// A subscriber is where one client's batches and snapshots go. It may call Replicator::detach()
// from any of these, and from send() it may resynchronise any view or shorten the history.
class Subscriber {
 public:
  virtual ~Subscriber() = default;
  // The frame is one size-prefixed ServerMessage.
  virtual void send(Bytes frame) = 0;
  virtual Backlog backlog() = 0;
  // A snapshot will replace all that send() has queued, so what has not begun to go out can be
  // dropped.
  virtual void on_resync(ResyncCause cause) = 0;
  // Another subscriber has resumed this one's view, which it must no longer use.
  virtual void on_replaced() = 0;
};

}  // namespace mobmind::replication
