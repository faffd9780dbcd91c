#pragma once

#include <cstdint>
#include <string>

#include "core/reflect.h"

namespace mobmind::store {

// Besides the world files, all that must be the same for ticks to run again exactly as they did.
struct Fingerprint {
  std::string build;
  std::string cpu;
  std::uint64_t level = 0;
  MOBMIND_FIELDS(build, cpu, level)
};

// Of this program on this machine.
Fingerprint fingerprint_with(std::uint64_t level_hash);

// Such as "the level has changed". Empty if they are the same.
std::string describe_change(const Fingerprint& recorded, const Fingerprint& present);

}  // namespace mobmind::store
