#pragma once

// This header reads TOML files into trees of nodes.

#include <filesystem>

#include "core/node.h"

namespace mobmind::content {

// Both functions throw InputError for bad input.
std::string read_text_file(const std::filesystem::path& file, std::size_t most_bytes);
Node parse_toml(std::string_view text, const std::string& file);

// This finds the file that a name in a world file leads to.
std::filesystem::path file_named_by(const Node& name);

}  // namespace mobmind::content
