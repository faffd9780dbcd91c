#include "store/format.h"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <bit>
#include <cstring>
#include <memory>

#include "core/named.h"

namespace mobmind::store {

namespace {

using Magic = std::array<char, 4>;
constexpr Magic kCheckpointMagic{'M', 'M', 'C', 'P'};
constexpr Magic kBlockMagic{'M', 'M', 'J', 'L'};
constexpr std::uint64_t kPaused = 1;
constexpr std::uint64_t kHasStateHash = 2;
constexpr std::uint64_t kMostUnpackedBytes = std::uint64_t{16} << 30;
constexpr int kCompressionLevel = 1;

struct Envelope {
  Magic magic{};
  std::uint32_t version = kFormatVersion;
  // The checksum is of all that follows it, to the end of the packed bytes.
  std::uint64_t checksum = 0;
  std::uint64_t packed_bytes = 0;
  std::uint64_t epoch = 0;
  std::uint64_t follows = 0;
  std::uint32_t first_tick = 0;
  std::uint32_t end_tick = 0;
  std::uint64_t state_hash = 0;
  std::uint64_t flags = 0;
};
static_assert(sizeof(Envelope) == 64 && std::endian::native == std::endian::little);

std::uint64_t checksum_of(std::string_view record) {
  record.remove_prefix(offsetof(Envelope, packed_bytes));
  return XXH3_64bits(record.data(), record.size());
}

std::string pack(std::string_view plain) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  &ZSTD_freeCCtx);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size = ZSTD_compressCCtx(context.get(), packed.data(), packed.size(),
                                             plain.data(), plain.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string unpack(std::string_view packed) {
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMostUnpackedBytes) throw InputError("its size is unknown or too great");
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), size, packed.data(), packed.size()) != size) {
    throw InputError("it cannot be decompressed");
  }
  return plain;
}

std::string seal(Magic magic, const Header& header, std::string_view packed) {
  std::string record(sizeof(Envelope), '\0');
  record += packed;
  Envelope envelope{
      .magic = magic,
      .packed_bytes = record.size() - sizeof(Envelope),
      .epoch = header.epoch,
      .follows = header.follows,
      .first_tick = header.first_tick,
      .end_tick = header.end_tick,
      .state_hash = header.state_hash.value_or(0),
      .flags = (header.paused ? kPaused : 0) | (header.state_hash ? kHasStateHash : 0)};
  std::memcpy(record.data(), &envelope, sizeof(envelope));
  envelope.checksum = checksum_of(record);
  std::memcpy(record.data(), &envelope, sizeof(envelope));
  return record;
}

Envelope envelope_of(std::string_view bytes) {
  std::array<char, sizeof(Envelope)> copy{};
  bytes.copy(copy.data(), copy.size());
  return std::bit_cast<Envelope>(copy);
}

std::optional<Sealed> unseal(Magic magic, std::string_view& bytes) {
  const Envelope envelope = envelope_of(bytes);
  if (bytes.size() < sizeof(Envelope) || envelope.magic != magic ||
      envelope.version != kFormatVersion ||
      envelope.packed_bytes > bytes.size() - sizeof(Envelope)) {
    return std::nullopt;
  }
  const std::string_view record = bytes.substr(0, sizeof(Envelope) + envelope.packed_bytes);
  if (checksum_of(record) != envelope.checksum) return std::nullopt;
  bytes.remove_prefix(record.size());
  Sealed sealed{{envelope.epoch, envelope.follows, envelope.first_tick, envelope.end_tick,
                 (envelope.flags & kPaused) != 0},
                record.substr(sizeof(Envelope))};
  if ((envelope.flags & kHasStateHash) != 0) sealed.header.state_hash = envelope.state_hash;
  return sealed;
}

template <class Record>
Record decode(const Sealed& sealed, const std::string& place) {
  try {
    Record record = sealed.packed.empty() ? Record() : decode_named<Record>(unpack(sealed.packed));
    record.header = sealed.header;
    return record;
  } catch (const InputError& error) {
    throw InputError(place, 0, error.what());
  }
}

}  // namespace

NewerFormat::NewerFormat(const std::string& place, std::uint64_t version)
    : InputError(place, 0,
                 fmt::format("it was recorded in format {} by a newer Mobmind; this one reads "
                             "format {}, and has left it as it is",
                             version, kFormatVersion)) {}

std::string pack_body(const Checkpoint& checkpoint) { return pack(encode_named(checkpoint)); }

std::string encode(const Checkpoint& checkpoint) {
  return seal(kCheckpointMagic, checkpoint.header,
              checkpoint.await_body ? checkpoint.await_body() : pack_body(checkpoint));
}

std::string encode(const Block& block) {
  const bool is_idle = block.hosts.empty() && block.ticks.empty() && block.outcomes.empty();
  return seal(kBlockMagic, block.header, is_idle ? "" : pack(encode_named(block)));
}

void refuse_newer(std::string_view start, const std::string& place) {
  const Envelope envelope = envelope_of(start);
  if (start.size() >= kVersionedBytes && envelope.version > kFormatVersion &&
      (envelope.magic == kCheckpointMagic || envelope.magic == kBlockMagic)) {
    throw NewerFormat(place, envelope.version);
  }
}

std::optional<Sealed> unseal_checkpoint(std::string_view bytes, const std::string& place) {
  refuse_newer(bytes, place);
  return unseal(kCheckpointMagic, bytes);
}

std::optional<Sealed> unseal_block(std::string_view& journal, const std::string& place) {
  refuse_newer(journal, place);
  return unseal(kBlockMagic, journal);
}

bool holds_a_block(std::string_view bytes) {
  const std::string_view magic(kBlockMagic.data(), kBlockMagic.size());
  for (std::size_t at = bytes.find(magic); at != bytes.npos; at = bytes.find(magic, at + 1)) {
    std::string_view rest = bytes.substr(at);
    if (unseal(kBlockMagic, rest)) return true;
  }
  return false;
}

Checkpoint decode_checkpoint(const Sealed& sealed, const std::string& place) {
  return decode<Checkpoint>(sealed, place);
}

Block decode_block(const Sealed& sealed, const std::string& place) {
  return decode<Block>(sealed, place);
}

}  // namespace mobmind::store
