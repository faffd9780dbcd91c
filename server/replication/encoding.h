#pragma once

// The encoder writes events, batches and snapshots as FlatBuffers messages, in the plain or the
// compact encoding.

#include <span>
#include <vector>

#include "replication/mirror.h"
#include "replication/packing.h"
#include "replication/subscription.h"

namespace mobmind::replication {

struct FixtureLeft {
  FixtureKind kind{};
  std::uint64_t id = 0;
  MOBMIND_FIELDS(kind, id)
};

// It returns the event's value in the schema's union, which is its bit in a KindMask.
std::size_t kind_of(const EventBody& body);
// These kinds add or remove something, so no filter leaves them out.
KindMask structural_kinds();

// This says what may become of an event when its client is behind.
enum class Treatment : std::uint8_t {
  essential,
  // It adds or removes its entity.
  boundary,
  // It is cosmetic, and may be left out.
  cue,
  // These three may be merged into a later statement of how the entity then is.
  motion,
  placement,
  animation,
};
Treatment treatment_of(const EventBody& body);

// This holds events that are each encoded once, to be copied into any number of messages. That
// works for tables too, with their vtables and strings, because FlatBuffers offsets are relative.
class EncodedEvents {
 public:
  Treatment treatment(std::uint32_t event) const { return entries_[event].treatment; }
  // It is kNoSlot for an event of the world.
  Slot slot(std::uint32_t event) const { return entries_[event].slot; }
  // This is what it adds to a message.
  std::size_t wire_bytes(std::uint32_t event) const {
    return entries_[event].size + (entries_[event].encoding == Encoding::plain ? 4 : 0);
  }
  std::size_t size() const { return bytes_.size(); }
  std::size_t memory_bytes() const;
  void clear();

 private:
  friend class Encoder;

  struct Entry {
    std::size_t begin = 0;
    std::uint32_t size = 0;
    // A plain event's table lies this far from the end of its bytes, as a builder counts. A compact
    // event's names start here in `names_`.
    std::uint32_t place = 0;
    Slot slot = kNoSlot;
    std::uint16_t name_count = 0;
    Treatment treatment = Treatment::essential;
    Encoding encoding = Encoding::plain;
  };
  std::vector<std::uint8_t> bytes_;
  std::vector<NameNumber> names_;
  std::vector<Entry> entries_;
};

// This is the size of a batch without events.
inline constexpr std::size_t kBatchBytes = 64;

struct BatchHeader {
  Tick tick = 0;
  std::uint32_t tick_micros = 0;
  std::uint8_t overload = 0;
  bool cues_dropped = false;
  bool thinned = false;
};

struct SnapshotHeader {
  Tick tick = 0;
  bool reset = false;
  bool last = false;
  std::uint32_t subscription = 0;
  std::uint64_t stream = 0;
  std::optional<ResyncCause> resync;
};

// This is what the encoder must know of one client.
struct Recipient {
  Encoding encoding = Encoding::plain;
  // The client has been told the names with these numbers.
  std::vector<bool> known_names;
};

class Encoder {
 public:
  // Each adds one event, and returns its number.
  std::uint32_t add_event(EncodedEvents& to, Encoding encoding, const Event& event);
  std::uint32_t add_arrival(EncodedEvents& to, Encoding encoding, const Mirror& mirror, Item item);
  std::uint32_t add_departure(EncodedEvents& to, Encoding encoding, const Mirror& mirror,
                              Item item);

  // The chosen events must be in the recipient's encoding. The frame is valid until the next call.
  Bytes batch(const BatchHeader& header, const EncodedEvents& events,
              std::span<const std::uint32_t> chosen, Recipient& recipient);
  Bytes snapshot(const SnapshotHeader& header, const EncodedEvents& events,
                 std::span<const std::uint32_t> chosen, Recipient& recipient);

 private:
  // These are the offsets of a message's `events` and `packed`, of which one is 0.
  struct Lists {
    flatbuffers::uoffset_t plain = 0;
    flatbuffers::uoffset_t packed = 0;
  };

  template <HasFields Body>
  std::uint32_t add(EncodedEvents& to, Encoding encoding, const Packer::Head& head,
                    Treatment treatment, const Body& body);
  Lists begin_message(const EncodedEvents& events, std::span<const std::uint32_t> chosen,
                      Recipient& recipient);

  NameTable names_;
  Builder builder_;
  std::vector<TableOffset> tables_;
  std::vector<std::uint8_t> packed_;
};

}  // namespace mobmind::replication
