#include "mobmind/unpacker.h"

#include <array>
#include <bit>
#include <optional>

#include "mobmind/replica.h"

namespace mobmind::client {

namespace {

using flatbuffers::Offset;

constexpr std::uint64_t kMostNames = 65'536;
// A few bytes can stand for a large table, and a builder cannot pass 2 GiB.
constexpr std::size_t kLargestUnpacked = std::size_t{1} << 30U;

// This is what the tables of one message share.
struct Unpacking {
  flatbuffers::FlatBufferBuilder& builder;
  const std::unordered_map<std::uint64_t, std::string>& names;
  // Each name is written once, however often it is used.
  std::unordered_map<std::uint64_t, Offset<flatbuffers::String>> written;
  Offset<flatbuffers::String> no_text;
  bool has_failed = false;
};

// This reads the values of one table. After a fault it gives zeros, since games often build without
// exceptions.
class PackedTable {
 public:
  PackedTable(Unpacking& shared, Bytes bytes) : shared_(shared), bytes_(bytes) {}

  flatbuffers::FlatBufferBuilder& builder() { return shared_.builder; }
  bool at_end() const { return bytes_.empty() || shared_.has_failed; }
  Bytes rest() const { return bytes_; }

  void read_mask() { mask_ = at_end() ? 0 : read_unsigned(); }
  // This says whether the next field is there.
  bool has() { return (std::exchange(mask_, mask_ >> 1U) & 1U) != 0; }

  std::uint64_t read_unsigned() { return read_varint(7); }
  std::int64_t read_signed() { return unzigzag(read_unsigned()); }
  bool read_flag() { return read_unsigned() != 0; }

  std::uint64_t read_id() {
    constexpr std::uint64_t kLowBits = (std::uint64_t{1} << 53U) - 1;
    const std::uint64_t value = read_varint(10);
    return (value & ~kLowBits) | (value & kLowBits) >> 1U | (value & 1U) << 52U;
  }

  float read_number() {
    constexpr std::array kScales{1.0, 4.0, 100.0};
    const std::uint64_t head = read_unsigned();
    if (head % 4 < kScales.size()) {
      return static_cast<float>(static_cast<double>(unzigzag(head / 4)) / kScales[head % 4]);
    }
    std::uint32_t bits = 0;
    for (const std::uint8_t byte : take(sizeof bits))
      bits = bits >> 8U | std::uint32_t{byte} << 24U;
    return std::bit_cast<float>(bits);
  }

  wire::Vec3 read_point() {
    const std::uint64_t head = read_unsigned();
    const wire::Vec3 point =
        head % 4 == 3 ? read_special_point(head / 4) : read_rounded_point(head);
    if (point_count_ < earliest_.size()) earliest_[point_count_++] = point;
    return point;
  }

  Offset<flatbuffers::String> no_text() {
    if (shared_.no_text.IsNull()) shared_.no_text = builder().CreateString("");
    return shared_.no_text;
  }

  Offset<flatbuffers::String> read_text() {
    const std::uint64_t head = read_unsigned();
    if (head % 2 == 1) {
      const Bytes text = take(head / 2);
      if (text.empty()) return no_text();
      return builder().CreateString(reinterpret_cast<const char*>(text.data()), text.size());
    }
    const auto name = shared_.names.find(head / 2);
    if (name == shared_.names.end()) {
      fail();
      return no_text();
    }
    auto& written = shared_.written[head / 2];
    if (written.IsNull()) written = builder().CreateString(name->second);
    return written;
  }

  PackedTable read_sized() { return {shared_, take(read_unsigned())}; }

  template <class Table>
  Offset<Table> table(Offset<Table> (*unpack)(PackedTable&)) {
    PackedTable inner = read_sized();
    inner.read_mask();
    return unpack(inner);
  }

  // This reads the next field, which gives an empty list if it is not there.
  template <class Read>
  auto list(Read read) {
    using Item = decltype(read());
    std::vector<std::conditional_t<std::is_same_v<Item, bool>, std::uint8_t, Item>> items;
    for (std::uint64_t left = has() ? read_unsigned() : 0; left > 0 && !shared_.has_failed;
         --left) {
      items.push_back(read());
    }
    if constexpr (std::is_same_v<Item, wire::Vec3>) {
      return builder().CreateVectorOfStructs(items);
    } else {
      return builder().CreateVector(items);
    }
  }

 private:
  static std::int64_t unzigzag(std::uint64_t value) {
    return static_cast<std::int64_t>(value >> 1U) ^ -static_cast<std::int64_t>(value & 1U);
  }

  void fail() {
    shared_.has_failed = true;
    bytes_ = {};
  }

  Bytes take(std::uint64_t count) {
    if (count > bytes_.size() || builder().GetSize() > kLargestUnpacked) fail();
    if (shared_.has_failed) return {};
    return std::exchange(bytes_, bytes_.subspan(count)).first(count);
  }

  std::uint64_t read_varint(std::size_t most_bytes) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < most_bytes && i < bytes_.size(); ++i) {
      value |= std::uint64_t{bytes_[i] & 0x7FU} << 7 * i;
      if (bytes_[i] >= 0x80) continue;
      bytes_ = bytes_.subspan(i + 1);
      return value;
    }
    fail();
    return 0;
  }

  wire::Vec3 read_special_point(std::uint64_t which) {
    // The braces fix the order of the three reads.
    if (which == 0) return wire::Vec3{read_number(), read_number(), read_number()};
    if (which <= point_count_) return earliest_[which - 1];
    fail();
    return {};
  }

  wire::Vec3 read_rounded_point(std::uint64_t head) {
    std::array<std::int64_t, 3> at{unzigzag(head / 4), head % 4 != 0 ? read_signed() : 0,
                                   read_signed()};
    for (std::size_t i = 0; i < at.size() && first_ && head % 4 != 2; ++i) at[i] += (*first_)[i];
    first_ = first_.value_or(at);
    const auto metres = [&](int axis) {
      return static_cast<float>(static_cast<double>(at[axis]) / 100);
    };
    return {metres(0), metres(1), metres(2)};
  }

  Unpacking& shared_;
  Bytes bytes_;
  std::uint64_t mask_ = 0;
  // Later points are offsets from this one, in centimetres, or repeat one of the earliest two.
  std::optional<std::array<std::int64_t, 3>> first_;
  std::array<wire::Vec3, 2> earliest_;
  std::size_t point_count_ = 0;
};

#include "mobmind_unpackers.inc"

}  // namespace

Unpacker::Events Unpacker::unpack_events(const flatbuffers::Vector<std::uint8_t>& packed) {
  builder_.Clear();
  events_.clear();
  Unpacking shared{builder_, names_};
  PackedTable records(shared, {packed.data(), packed.size()});
  while (!records.at_end()) {
    PackedTable record = records.read_sized();
    const std::uint64_t number = record.read_unsigned();
    const std::uint64_t key = record.read_unsigned();
    if (number == 0) {
      if (key >= kMostNames) return {};
      names_[key].assign(record.rest().begin(), record.rest().end());
      shared.written.erase(key);
    }
    if (number == 0 || number > static_cast<std::uint64_t>(wire::EventBody::MAX)) continue;
    const auto kind = static_cast<wire::EventBody>(number);
    if (adds_entity(kind)) {
      const auto subject = static_cast<wire::Subject>(record.read_unsigned());
      owners_[key] = {record.read_id(), subject};
    }
    const auto held = owners_.find(key);
    if (key != 0 && held == owners_.end()) continue;
    const Owner owner = key != 0 ? held->second : Owner();
    if (removes_entity(kind)) owners_.erase(key);
    record.read_mask();
    const Offset<void> body = unpack_body(number, record);
    events_.push_back(wire::CreateEvent(builder_, owner.id, owner.subject, kind, body));
  }
  return shared.has_failed ? Events() : builder_.CreateVector(events_);
}

const wire::ServerMessage* Unpacker::unpack(const wire::ServerMessage& message) {
  const wire::Batch* batch = message.body_as_Batch();
  const wire::Snapshot* piece = message.body_as_Snapshot();
  if (piece != nullptr && piece->reset()) {
    owners_.clear();
    names_.clear();
  }
  const auto* packed = batch != nullptr   ? batch->packed()
                       : piece != nullptr ? piece->packed()
                                          : nullptr;
  const auto* plain = batch != nullptr   ? batch->events()
                      : piece != nullptr ? piece->events()
                                         : nullptr;
  if (packed == nullptr || (packed->size() == 0 && plain != nullptr)) return &message;
  const Events events = unpack_events(*packed);
  if (events.IsNull()) return nullptr;
  const Offset<void> body =
      batch != nullptr
          ? wire::CreateBatch(builder_, batch->tick(), events, batch->tick_micros(),
                              batch->overload(), batch->cues_dropped(), 0, batch->thinned())
                .Union()
          : wire::CreateSnapshot(builder_, piece->tick(), piece->reset(), piece->last(),
                                 piece->subscription(), piece->stream(), events, 0, piece->resync())
                .Union();
  builder_.Finish(wire::CreateServerMessage(builder_, message.body_type(), body));
  return wire::GetServerMessage(builder_.GetBufferPointer());
}

}  // namespace mobmind::client
