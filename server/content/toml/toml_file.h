#pragma once

#include <filesystem>

#include "content/toml/node.h"

namespace mobmind::content {

// Both throw InputError.
std::string read_text_file(const std::filesystem::path& file, std::size_t most_bytes);
Node parse_toml(std::string_view text, const std::string& file);

// Where a file name that is written in a world file leads.
std::filesystem::path file_named_by(const Node& name);

}  // namespace mobmind::content
