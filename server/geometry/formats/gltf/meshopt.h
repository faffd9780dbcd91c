#pragma once

// This header unpacks the buffer views of EXT_meshopt_compression, which gltfpack writes.

#include "core/node.h"

namespace mobmind::formats {

// A result that would be longer than `most_bytes` is refused before it is decoded.
std::string decode_meshopt(const Node& extension, std::string_view packed, std::size_t most_bytes);

}  // namespace mobmind::formats
