#pragma once

#include "content/schema/document.h"

namespace mobmind::content {

// All that [level] says.
struct LevelRequest {
  SourceSpec source;
  NavSpec nav;
  bool use_markers = true;
};

void level_keys(Keys& keys, LevelRequest& level);
void layer_keys(Keys& keys, Layer& layer);

// Throws InputError.
LevelRequest read_level_request(const Document& document);

// Gives the archetypes' radii navmeshes, one for all that are near in size.
void add_agent_sizes(const Rules& rules, NavSpec& nav);

}  // namespace mobmind::content
