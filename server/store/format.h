#pragma once

// These functions write and read the bytes of checkpoints and journals, which docs/recording.md
// lays out.

#include "core/input_error.h"
#include "store/records.h"

namespace mobmind::store {

inline constexpr std::uint32_t kFormatVersion = 1;
// This is the start of a checkpoint or block that refuse_newer() needs.
inline constexpr std::size_t kVersionedBytes = 8;

// The bytes were stored by a later release. Unlike damage, it is never worked around.
class NewerFormat : public InputError {
 public:
  NewerFormat(const std::string& place, std::uint64_t version);
};

// This is all of a checkpoint but its header, compressed.
std::string pack_body(const Checkpoint& checkpoint);
// The first throws ArchiveError if its body was to come from elsewhere, and does not.
std::string encode(const Checkpoint& checkpoint);
std::string encode(const Block& block);

// In all of these, `place` is for errors. Each throws NewerFormat.
void refuse_newer(std::string_view start, const std::string& place);

// This is a checkpoint or block whose checksum holds.
struct Sealed {
  Header header;
  std::string_view packed;
};

// It returns nothing if it is damaged.
std::optional<Sealed> unseal_checkpoint(std::string_view bytes, const std::string& place);
// It takes the first block off `journal`. It leaves it as it is if that is damaged or cut short.
std::optional<Sealed> unseal_block(std::string_view& journal, const std::string& place);
// It returns whether a whole block stands anywhere in these bytes, which tells damage from a torn
// end.
bool holds_a_block(std::string_view bytes);

// These throw InputError.
Checkpoint decode_checkpoint(const Sealed& sealed, const std::string& place);
Block decode_block(const Sealed& sealed, const std::string& place);

}  // namespace mobmind::store
