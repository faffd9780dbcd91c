#pragma once

// This header reads navmeshes that another tool has baked.

#include "geometry/nav/byte_reader.h"
#include "geometry/nav/patches.h"

namespace mobmind::nav {

// This reads a Detour mesh as the Recast demo saves it (MSET), with references of 32 or 64 bits.
// Any bytes are safe: it throws InputError, naming `file`. Each patch's layer is its Detour area.
Patches read_saved_navmesh(Bytes bytes, const std::string& file, std::uint32_t disabled_flags);

// This clips the source's saved navmesh or navmesh triangles. Bad input throws InputError.
Patches ready_patches(const LevelSource& source);

}  // namespace mobmind::nav
