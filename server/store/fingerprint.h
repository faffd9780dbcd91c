#pragma once

// A fingerprint holds all that, besides the world files, must be the same for ticks to run again
// exactly as they did.

#include <cstdint>
#include <string>

#include "core/reflect.h"

namespace mobmind::store {

struct Fingerprint {
  std::string build;
  std::string cpu;
  std::uint64_t level = 0;
  MOBMIND_FIELDS(build, cpu, level)
};

// It returns the fingerprint of this program on this machine.
Fingerprint fingerprint_with(std::uint64_t level_hash);

// The text is such as "the level has changed", and is empty if they are the same.
std::string describe_change(const Fingerprint& recorded, const Fingerprint& present);

}  // namespace mobmind::store
