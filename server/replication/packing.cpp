#include "replication/packing.h"

#include <bit>
#include <cmath>

namespace mobmind::replication {

namespace {

// The lowest two bits of a float's or a point's first number say which form it has.
enum FloatForm : std::uint8_t { kWhole, kQuarters, kHundredths, kRawBits };
enum PointForm : std::uint8_t { kLevelOffset, kOffset, kAbsolute, kSpecial };

void append_varint(std::vector<std::uint8_t>& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes.push_back(static_cast<std::uint8_t>(value | 0x80U));
  bytes.push_back(static_cast<std::uint8_t>(value));
}

std::size_t varint_bytes(std::uint64_t value) { return (std::bit_width(value | 1U) + 6) / 7; }

std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1U ^ static_cast<std::uint64_t>(value >> 63);
}

// The library's rounding is a call, which would be most of the cost of packing.
std::int64_t nearest_whole(double value) {
  return static_cast<std::int64_t>(value + std::copysign(0.5, value));
}

}  // namespace

std::optional<NameNumber> NameTable::number_of(Name name) {
  const auto found = numbers_.find(name.text().data());
  if (found != numbers_.end()) return found->second;
  if (names_.size() > std::numeric_limits<NameNumber>::max()) return std::nullopt;
  names_.push_back(name);
  return numbers_[name.text().data()] = static_cast<NameNumber>(names_.size() - 1);
}

void define_name(std::vector<std::uint8_t>& bytes, NameNumber number, Name name) {
  append_varint(bytes, 1 + varint_bytes(number) + name.text().size());
  bytes.push_back(0);
  append_varint(bytes, number);
  bytes.insert(bytes.end(), name.text().begin(), name.text().end());
}

// A wrong speed adds up along the path, so a long one keeps the exact speed.
float Packer::rounded_speed(const event::MoveTarget& move) {
  constexpr float kMostDrift = 0.01F;
  float length = 0;
  Vec3 from = move.at;
  for (const Vec3 to : move.points) length += glm::distance(std::exchange(from, to), to);
  const float rounded = std::round(move.speed * 100) / 100;
  const bool is_near = std::abs(rounded - move.speed) * length <= kMostDrift * move.speed;
  return is_near && rounded > 0 ? rounded : move.speed;
}

std::size_t Packer::begin_event(const Head& head) {
  const std::size_t start = begin_sized();
  is_exact_ = head.subject == Subject::world;
  write_varint(head.kind);
  write_varint(is_exact_ ? 0 : std::uint64_t{head.slot} + 1);
  if (head.adds_entity) {
    write_varint(static_cast<std::uint64_t>(head.subject));
    write_id(head.entity);
  }
  return start;
}

std::size_t Packer::begin_sized() {
  bytes_.push_back(0);
  return bytes_.size();
}

// Nearly every size fits in the one byte that was kept for it.
void Packer::end_sized(std::size_t start) {
  std::size_t size = bytes_.size() - start;
  for (; size >= 0x80; size >>= 7U, ++start) {
    bytes_[start - 1] = static_cast<std::uint8_t>(size | 0x80U);
    bytes_.insert(bytes_.begin() + static_cast<std::ptrdiff_t>(start), 0);
  }
  bytes_[start - 1] = static_cast<std::uint8_t>(size);
}

void Packer::write_varint(std::uint64_t value) { append_varint(bytes_, value); }

void Packer::write_signed(std::int64_t value) { write_varint(zigzag(value)); }

// The bit that marks the server's own ids moves to the bottom, which makes those short too.
void Packer::write_id(std::uint64_t id) {
  const std::uint64_t low = id & (kFirstServerId - 1);
  write_varint((id & ~kLastServerId) | low << 1U | std::uint64_t{(id & kFirstServerId) != 0});
}

void Packer::write_float(float value) {
  constexpr std::array kScales{1.0, 4.0, 100.0};
  constexpr float kLargestScaled = 1e7F;
  for (std::size_t form = kWhole; form < kRawBits && std::abs(value) < kLargestScaled; ++form) {
    const std::int64_t scaled = nearest_whole(value * kScales[form]);
    if (static_cast<float>(static_cast<double>(scaled) / kScales[form]) == value) {
      return write_varint(zigzag(scaled) << 2U | form);
    }
  }
  write_varint(kRawBits);
  const auto bits = std::bit_cast<std::array<std::uint8_t, sizeof value>>(value);
  bytes_.insert(bytes_.end(), bits.begin(), bits.end());
}

void Packer::write_angle(float degrees) {
  if (is_exact_ || !(std::abs(degrees) < 360)) return write_float(degrees);
  constexpr std::int64_t kQuartersInATurn = 1440;
  write_varint(zigzag(nearest_whole(degrees * 4) % kQuartersInATurn) << 2U | kQuarters);
}

void Packer::write_point(Vec3 point, Points& points) {
  constexpr float kFarthestRounded = 1e7F;
  const std::size_t index = points.count++;
  if (is_exact_ || !(glm::length(point) < kFarthestRounded)) {
    write_varint(kSpecial);
    for (int axis = 0; axis < 3; ++axis) write_float(point[axis]);
    return;
  }
  const Centimetres at{nearest_whole(point.x * 100.0), nearest_whole(point.y * 100.0),
                       nearest_whole(point.z * 100.0)};
  for (std::uint64_t earlier = 0; earlier < points.earliest.size(); ++earlier) {
    if (points.earliest[earlier] == at) return write_varint((earlier + 1) << 2U | kSpecial);
  }
  if (index < points.earliest.size()) points.earliest[index] = at;
  const Centimetres base = points.first.value_or(Centimetres{});
  points.first = points.first.value_or(at);
  Centimetres offset{at[0] - base[0], at[1] - base[1], at[2] - base[2]};
  PointForm form = offset[1] == 0 ? kLevelOffset : kOffset;
  // A velocity or a direction is nearer to zero than to the position before it.
  if (std::abs(at[0]) + std::abs(at[2]) < std::abs(offset[0]) + std::abs(offset[2])) {
    form = kAbsolute;
    offset = at;
  }
  write_varint(zigzag(offset[0]) << 2U | form);
  if (form != kLevelOffset) write_signed(offset[1]);
  write_signed(offset[2]);
}

void Packer::write_text(Name name) {
  const std::optional<NameNumber> number = names_.number_of(name);
  if (!number) return write_text(name.text());
  used_.push_back(*number);
  write_varint(std::uint64_t{*number} << 1U);
}

void Packer::write_text(std::string_view text) {
  write_varint(text.size() << 1U | 1U);
  bytes_.insert(bytes_.end(), text.begin(), text.end());
}

}  // namespace mobmind::replication
