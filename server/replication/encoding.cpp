#include "replication/encoding.h"

#include "replication/wire_kinds.h"

namespace mobmind::replication {

namespace {

// This is the size of the widest scalar in an event.
constexpr std::size_t kAlignment = 8;

template <class... Bodies>
bool holds_one_of(const EventBody& body) {
  return (std::holds_alternative<Bodies>(body) || ...);
}

TableOffset wrap(Builder& builder, EntityId entity, Subject subject, wire::EventBody kind,
                 TableOffset body) {
  return wire::CreateEvent(builder, entity, static_cast<wire::Subject>(subject), kind, body)
      .Union();
}

auto write_list(Builder& builder, std::span<const TableOffset> events) {
  return builder.CreateVector(events.data(), events.size()).o;
}

Bytes finish(Builder& builder, wire::ServerBody kind, TableOffset body) {
  builder.FinishSizePrefixed(wire::CreateServerMessage(builder, kind, body));
  return {builder.GetBufferPointer(), builder.GetSize()};
}

}  // namespace

std::size_t kind_of(const EventBody& body) {
  return static_cast<std::size_t>(kEventKinds[body.index()]);
}

bool is_cosmetic(const EventBody& body) {
  return holds_one_of<event::Say, event::Sound, event::LookAt, event::Hit>(body);
}

KindMask structural_kinds() {
  using Kind = wire::EventBody;
  KindMask kinds;
  for (const Kind kind : {Kind::Spawned, Kind::Despawned, Kind::PlayerJoined, Kind::PlayerLeft}) {
    kinds.set(static_cast<std::size_t>(kind));
  }
  for (const std::string_view fixture : kValueNames<FixtureKind>) {
    kinds.set(static_cast<std::size_t>(detail::kind_named<Kind>(fixture)));
  }
  return kinds;
}

TableOffset write_event(Builder& builder, const Event& event) {
  const TableOffset body =
      std::visit([&](const auto& fields) { return write_table(builder, fields); }, event.body);
  return wrap(builder, event.entity, event.subject, kEventKinds[event.body.index()], body);
}

TableOffset write_arrival(Builder& builder, const Mirror& mirror, Item item) {
  if (is_fixture(item)) {
    return write_event(builder, {kNoEntity, kNoSlot, Subject::world, mirror.fixture(item)});
  }
  return wrap(builder, mirror.id_of(item), mirror.subject_of(item), wire::EventBody::Entered,
              write_table(builder, mirror.state_of(item)));
}

TableOffset write_departure(Builder& builder, const Mirror& mirror, Item item) {
  if (is_fixture(item)) {
    const FixtureKey key = mirror.key_of(item);
    return wrap(builder, kNoEntity, Subject::world, wire::EventBody::FixtureLeft,
                write_table(builder, FixtureLeft{key.kind, key.id}));
  }
  return wrap(builder, mirror.id_of(item), mirror.subject_of(item), wire::EventBody::Left,
              wire::CreateLeft(builder).Union());
}

std::uint32_t EncodedEvents::add(Builder& scratch, TableOffset table, bool cosmetic) {
  scratch.Align(kAlignment);
  entries_.push_back({bytes_.size(), scratch.GetSize(), table.o, cosmetic});
  const std::uint8_t* first = scratch.GetCurrentBufferPointer();
  bytes_.insert(bytes_.end(), first, first + scratch.GetSize());
  scratch.Clear();
  return static_cast<std::uint32_t>(entries_.size() - 1);
}

TableOffset EncodedEvents::copy_into(Builder& builder, std::uint32_t event) const {
  const Entry& entry = entries_[event];
  const flatbuffers::uoffset_t table = builder.GetSize() + entry.table;
  builder.PushBytes(bytes_.data() + entry.begin, entry.size);
  return table;
}

std::size_t EncodedEvents::memory_bytes() const {
  return bytes_.capacity() + entries_.capacity() * sizeof(Entry);
}

void EncodedEvents::clear() {
  bytes_.clear();
  entries_.clear();
}

Bytes finish_batch(Builder& builder, const BatchHeader& header, bool cues_dropped,
                   std::span<const TableOffset> events) {
  // The builder has not seen what the copied events hold.
  builder.TrackMinAlign(kAlignment);
  const auto batch = wire::CreateBatch(builder, header.tick, write_list(builder, events),
                                       header.tick_micros, header.overload, cues_dropped);
  return finish(builder, wire::ServerBody::Batch, batch.Union());
}

Bytes finish_snapshot(Builder& builder, const SnapshotHeader& header,
                      std::span<const TableOffset> events) {
  const auto piece =
      wire::CreateSnapshot(builder, header.tick, header.reset, header.last, header.subscription,
                           header.stream, write_list(builder, events));
  return finish(builder, wire::ServerBody::Snapshot, piece.Union());
}

}  // namespace mobmind::replication
