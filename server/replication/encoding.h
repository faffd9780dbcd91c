#pragma once

// These functions write events, batches and snapshots as FlatBuffers messages.

#include <span>
#include <vector>

#include "replication/mirror.h"
#include "replication/subscription.h"
#include "replication/tables.h"

namespace mobmind::replication {

struct FixtureLeft {
  FixtureKind kind{};
  std::uint64_t id = 0;
  MOBMIND_FIELDS(kind, id)
};

// It returns the event's value in the schema's union, which is its bit in a KindMask.
std::size_t kind_of(const EventBody& body);
// A client that is behind can do without a cosmetic event.
bool is_cosmetic(const EventBody& body);
// These kinds add or remove something, so no filter leaves them out.
KindMask structural_kinds();

// Each writes one Event table.
TableOffset write_event(Builder& builder, const Event& event);
TableOffset write_arrival(Builder& builder, const Mirror& mirror, Item item);
TableOffset write_departure(Builder& builder, const Mirror& mirror, Item item);

// This holds one tick's events, each encoded once. FlatBuffers offsets are relative, so a table
// that was built alone can be copied, with its vtables and strings, into any number of messages.
class EncodedEvents {
 public:
  // It takes the one table that `scratch` holds, clears it, and returns the event's number.
  std::uint32_t add(Builder& scratch, TableOffset table, bool cosmetic);
  TableOffset copy_into(Builder& builder, std::uint32_t event) const;

  bool is_cosmetic(std::uint32_t event) const { return entries_[event].cosmetic; }
  // This is what it adds to a message.
  std::size_t wire_bytes(std::uint32_t event) const { return entries_[event].size + 4; }
  std::size_t memory_bytes() const;
  void clear();

 private:
  struct Entry {
    std::size_t begin = 0;
    std::uint32_t size = 0;
    // The offset is from the end of its bytes, as a builder counts.
    std::uint32_t table : 31 = 0;
    bool cosmetic : 1 = false;
  };
  std::vector<std::uint8_t> bytes_;
  std::vector<Entry> entries_;
};

struct BatchHeader {
  Tick tick = 0;
  std::uint32_t tick_micros = 0;
  std::uint8_t overload = 0;
};

struct SnapshotHeader {
  Tick tick = 0;
  bool reset = false;
  bool last = false;
  std::uint32_t subscription = 0;
  std::uint64_t stream = 0;
};

// These end the message that `builder` holds. The frame is valid until the builder is cleared.
Bytes finish_batch(Builder& builder, const BatchHeader& header, bool cues_dropped,
                   std::span<const TableOffset> events);
Bytes finish_snapshot(Builder& builder, const SnapshotHeader& header,
                      std::span<const TableOffset> events);

}  // namespace mobmind::replication
