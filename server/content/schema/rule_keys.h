#pragma once

// This header lists the keys of a world's rules, such as its archetypes, skills and effects.

#include "content/schema/keys.h"

namespace mobmind::content {

void archetype_keys(Keys& keys, Archetype& archetype);
void skill_keys(Keys& keys, Skill& skill);
void effect_keys(Keys& keys, Effect& effect);
void faction_keys(Keys& keys, Faction& faction);
void player_keys(Keys& keys, PlayerRules& players);

}  // namespace mobmind::content
