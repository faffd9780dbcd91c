#pragma once

// This header lists and reads the keys of a world file's [level] section.

#include "content/schema/document.h"

namespace mobmind::content {

// A LevelRequest holds all that [level] says.
struct LevelRequest {
  SourceSpec source;
  NavSpec nav;
  bool use_markers = true;
};

void level_keys(Keys& keys, LevelRequest& level);
void layer_keys(Keys& keys, Layer& layer);

// Bad input throws InputError.
LevelRequest read_level_request(const Document& document);

// This plans navmeshes for the archetypes' radii and mobilities. Radii that are near in size share
// one.
void add_agent_sizes(const Rules& rules, NavSpec& nav);

}  // namespace mobmind::content
