#include "sim/api/fingerprint.h"

#include "source_hash.h"

namespace mobmind {

std::string_view build_fingerprint() { return kSourceHash; }

}  // namespace mobmind
