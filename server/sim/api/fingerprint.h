#pragma once

#include <string_view>

namespace mobmind {

// Differs between two builds whose simulations might: a hash of the compiler's name and the sources
// of core, geometry and sim.
std::string_view build_fingerprint();

}  // namespace mobmind
