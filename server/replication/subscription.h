#pragma once

// A subscription says what a client wants to be told, and a subscriber takes what it is sent.

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ids.h"
#include "core/math.h"
#include "core/reflect.h"

namespace mobmind::replication {

using Bytes = std::span<const std::uint8_t>;

// Bit n stands for the value n of the schema's EventBody.
using KindMask = std::bitset<256>;

MOBMIND_ENUM(InterestKind, none, world, area, follow)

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

  bool operator==(const Subscription&) const = default;
};

MOBMIND_ENUM(ResyncCause, slow_reader, server_behind)

// A subscriber is where one client's batches and snapshots go. It may call Replicator::detach()
// from any of these.
class Subscriber {
 public:
  virtual ~Subscriber() = default;
  // The frame is one size-prefixed ServerMessage.
  virtual void send(Bytes frame) = 0;
  virtual std::size_t queued_bytes() const = 0;
  // A snapshot will replace all that send() has queued, so what has not begun to go out can be
  // dropped.
  virtual void on_resync(ResyncCause cause) = 0;
  // Another subscriber has resumed this one's view, which it must no longer use.
  virtual void on_replaced() = 0;
};

}  // namespace mobmind::replication
