#include "replication/encoding.h"

#include <cstring>

#include "replication/wire_kinds.h"

namespace mobmind::replication {

namespace {

// This is the size of the widest scalar in an event.
constexpr std::size_t kAlignment = 8;

template <class... Bodies>
bool holds_one_of(const EventBody& body) {
  return (std::holds_alternative<Bodies>(body) || ...);
}

struct Left {
  static constexpr std::string_view kFieldList = "";
  static std::tuple<> fields() { return {}; }
};

Packer::Head head_of(wire::EventBody kind, const Mirror& mirror, Slot slot) {
  return {static_cast<std::uint8_t>(kind), mirror.subject_of(slot), mirror.id_of(slot), slot,
          kind == wire::EventBody::Entered};
}

Bytes finish(Builder& builder, wire::ServerBody kind, TableOffset body) {
  builder.FinishSizePrefixed(wire::CreateServerMessage(builder, kind, body));
  return {builder.GetBufferPointer(), builder.GetSize()};
}

}  // namespace

std::size_t kind_of(const EventBody& body) {
  return static_cast<std::size_t>(kEventKinds[body.index()]);
}

Treatment treatment_of(const EventBody& body) {
  using namespace event;
  if (const auto* move = std::get_if<MoveTarget>(&body)) {
    // Advice is an order to a host, which must not wait.
    return move->advisory ? Treatment::essential : Treatment::motion;
  }
  if (holds_one_of<Arrived, Turned, PlayerMoved>(body)) return Treatment::motion;
  if (holds_one_of<Placed>(body)) return Treatment::placement;
  if (holds_one_of<Animation>(body)) return Treatment::animation;
  if (holds_one_of<Say, Sound, LookAt, Hit>(body)) return Treatment::cue;
  if (holds_one_of<Spawned, Despawned, PlayerJoined, PlayerLeft>(body)) return Treatment::boundary;
  return Treatment::essential;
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

std::size_t EncodedEvents::memory_bytes() const {
  return bytes_.capacity() + names_.capacity() * sizeof(NameNumber) +
         entries_.capacity() * sizeof(Entry);
}

void EncodedEvents::clear() {
  bytes_.clear();
  names_.clear();
  entries_.clear();
}

template <HasFields Body>
std::uint32_t Encoder::add(EncodedEvents& to, Encoding encoding, const Packer::Head& head,
                           Treatment treatment, const Body& body) {
  EncodedEvents::Entry entry{
      .begin = to.bytes_.size(), .slot = head.slot, .treatment = treatment, .encoding = encoding};
  if (encoding == Encoding::compact) {
    entry.place = static_cast<std::uint32_t>(to.names_.size());
    Packer(names_, to.bytes_, to.names_).write_event(head, body);
    entry.name_count = static_cast<std::uint16_t>(to.names_.size() - entry.place);
  } else {
    builder_.Clear();
    entry.place =
        wire::CreateEvent(builder_, head.entity, static_cast<wire::Subject>(head.subject),
                          static_cast<wire::EventBody>(head.kind), write_table(builder_, body))
            .o;
    builder_.Align(kAlignment);
    const std::uint8_t* first = builder_.GetCurrentBufferPointer();
    to.bytes_.insert(to.bytes_.end(), first, first + builder_.GetSize());
  }
  entry.size = static_cast<std::uint32_t>(to.bytes_.size() - entry.begin);
  to.entries_.push_back(entry);
  return static_cast<std::uint32_t>(to.entries_.size() - 1);
}

std::uint32_t Encoder::add_event(EncodedEvents& to, Encoding encoding, const Event& event) {
  const Packer::Head head{static_cast<std::uint8_t>(kind_of(event.body)), event.subject,
                          event.entity, event.slot,
                          holds_one_of<event::Spawned, event::PlayerJoined>(event.body)};
  const Treatment treatment = treatment_of(event.body);
  return std::visit(
      [&](const auto& body) { return this->add(to, encoding, head, treatment, body); }, event.body);
}

std::uint32_t Encoder::add_arrival(EncodedEvents& to, Encoding encoding, const Mirror& mirror,
                                   Item item) {
  if (is_fixture(item)) {
    return add_event(to, encoding, {kNoEntity, kNoSlot, Subject::world, mirror.fixture(item)});
  }
  return add(to, encoding, head_of(wire::EventBody::Entered, mirror, item), Treatment::boundary,
             mirror.state_of(item));
}

std::uint32_t Encoder::add_departure(EncodedEvents& to, Encoding encoding, const Mirror& mirror,
                                     Item item) {
  if (is_fixture(item)) {
    const FixtureKey key = mirror.key_of(item);
    return add(to, encoding, {static_cast<std::uint8_t>(wire::EventBody::FixtureLeft)},
               Treatment::essential, FixtureLeft{key.kind, key.id});
  }
  return add(to, encoding, head_of(wire::EventBody::Left, mirror, item), Treatment::boundary,
             Left{});
}

Encoder::Lists Encoder::begin_message(const EncodedEvents& events,
                                      std::span<const std::uint32_t> chosen, Recipient& recipient) {
  builder_.Clear();
  if (recipient.encoding == Encoding::plain) {
    tables_.clear();
    for (const std::uint32_t event : chosen) {
      const EncodedEvents::Entry& entry = events.entries_[event];
      tables_.emplace_back(builder_.GetSize() + entry.place);
      builder_.PushBytes(events.bytes_.data() + entry.begin, entry.size);
    }
    // The builder has not seen what the copied events hold.
    builder_.TrackMinAlign(kAlignment);
    return {.plain = builder_.CreateVector(tables_.data(), tables_.size()).o};
  }
  // The names that are new to the client come first, and the events are copied once, behind them.
  packed_.clear();
  recipient.known_names.resize(names_.size());
  std::size_t event_bytes = 0;
  for (const std::uint32_t event : chosen) {
    const EncodedEvents::Entry& entry = events.entries_[event];
    event_bytes += entry.size;
    for (const NameNumber name : std::span(events.names_).subspan(entry.place, entry.name_count)) {
      if (recipient.known_names[name]) continue;
      recipient.known_names[name] = true;
      define_name(packed_, name, names_[name]);
    }
  }
  std::uint8_t* next = nullptr;
  const auto list = builder_.CreateUninitializedVector(packed_.size() + event_bytes, &next);
  next = std::copy(packed_.begin(), packed_.end(), next);
  for (const std::uint32_t event : chosen) {
    const EncodedEvents::Entry& entry = events.entries_[event];
    std::memcpy(next, events.bytes_.data() + entry.begin, entry.size);
    next += entry.size;
  }
  return {.packed = list.o};
}

Bytes Encoder::batch(const BatchHeader& header, const EncodedEvents& events,
                     std::span<const std::uint32_t> chosen, Recipient& recipient) {
  const Lists lists = begin_message(events, chosen, recipient);
  const auto batch =
      wire::CreateBatch(builder_, header.tick, lists.plain, header.tick_micros, header.overload,
                        header.cues_dropped, lists.packed, header.thinned);
  return finish(builder_, wire::ServerBody::Batch, batch.Union());
}

Bytes Encoder::snapshot(const SnapshotHeader& header, const EncodedEvents& events,
                        std::span<const std::uint32_t> chosen, Recipient& recipient) {
  if (header.reset) recipient.known_names.clear();
  wire::ResyncCause cause = wire::ResyncCause::none;
  if (header.resync == ResyncCause::slow_reader) cause = wire::ResyncCause::slow_reader;
  if (header.resync == ResyncCause::server_behind) cause = wire::ResyncCause::server_behind;
  const Lists lists = begin_message(events, chosen, recipient);
  const auto piece =
      wire::CreateSnapshot(builder_, header.tick, header.reset, header.last, header.subscription,
                           header.stream, lists.plain, lists.packed, cause);
  return finish(builder_, wire::ServerBody::Snapshot, piece.Union());
}

}  // namespace mobmind::replication
