#pragma once

// These functions parse the JSON and XML of level files into trees of nodes.

#include "core/node.h"

namespace mobmind::formats {

Node parse_json(std::string_view text);
// This gives a Tiled map, tileset or template the shape that Tiled gives its JSON. Outlines are
// lists of x, y pairs, and CSV tile data stays text.
Node parse_tiled_xml(std::string_view text);

// A line ends with LF, CRLF or CR.
inline bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n");
}

}  // namespace mobmind::formats
