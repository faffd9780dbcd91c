#pragma once

#include <optional>
#include <string>

#include "sim/api/commands.h"
#include "sim/combat/stats.h"

namespace mobmind::handlers {

// Each command looks up all that it needs before it changes anything.
struct Refused {
  Refusal refusal;
  std::string field;
  std::string cause;
};
using Outcome = std::optional<Refused>;

enum class Need : std::uint8_t { any, mob, living, living_mob, thinking_mob, living_player };

// Sets `slot` if the id is in the world, and refuses unless the entity meets the need.
Outcome require(const WorldState& world, std::string_view field, EntityId id, Need need,
                Slot& slot);
Refused unknown_name(std::string_view field, std::string_view name);
Refused off_navmesh(std::string field, Vec3 at);
Refused over_limit(std::string_view what, std::size_t limit);
CommandResult result_of(std::string_view command, const Refused& refused);
Source source_for(const WorldState& world, EntityId id);

// entity_commands.cpp
Outcome run(WorldState& world, const command::Player& player);
Outcome run(WorldState& world, const command::Players& batch);
Outcome run(WorldState& world, const command::Walk& walk);
Outcome run(WorldState& world, const command::Remove& remove);

Outcome run(WorldState& world, const command::SetFaction& set);
Outcome run(WorldState& world, const command::SetUntargetable& set);

// combat_commands.cpp
Outcome run(WorldState& world, const command::Damage& damage);
Outcome run(WorldState& world, const command::Heal& healing);
Outcome run(WorldState& world, const command::SetHealth& set);
Outcome run(WorldState& world, const command::Kill& death);
Outcome run(WorldState& world, const command::Revive& revival);
Outcome run(WorldState& world, const command::UseSkill& use);
Outcome run(WorldState& world, const command::ApplyEffect& wanted);
Outcome run(WorldState& world, const command::Taunt& taunt);

// fixture_commands.cpp
Outcome run(WorldState& world, const command::Noise& noise);
Outcome run(WorldState& world, const command::Speak& words);
Outcome run(WorldState& world, const command::SetDoor& set);
Outcome run(WorldState& world, const command::RemoveDoor& remove);
Outcome run(WorldState& world, const command::SetObstacle& set);
Outcome run(WorldState& world, const command::RemoveObstacle& remove);
Outcome run(WorldState& world, const command::SetRegion& set);
Outcome run(WorldState& world, const command::SetLamp& set);
Outcome run(WorldState& world, const command::SetThing& set);
Outcome run(WorldState& world, const command::RemoveThing& remove);

// mob_commands.cpp
Outcome run(WorldState& world, const command::Teleport& teleport);
Outcome run(WorldState& world, const command::Knockback& knockback);
Outcome run(WorldState& world, const command::Report& report);
Outcome run(WorldState& world, const command::OrderMove& order);
Outcome run(WorldState& world, const command::OrderFollow& order);
Outcome run(WorldState& world, const command::OrderAttack& order);
Outcome run(WorldState& world, const command::OrderSeek& order);
Outcome run(WorldState& world, const command::Release& release);
Outcome run(WorldState& world, const command::SetRate& rate);
Outcome run(WorldState& world, const command::Recalculate& recalculate);
Outcome run(WorldState& world, const command::SetOverload& overload);

// spawn_commands.cpp
Outcome run(WorldState& world, const command::Spawn& spawn);
Outcome run(WorldState& world, const command::SetSpawner& set);
// A place is a region, a tag or "anywhere". This finds walkable ground there.
std::optional<Vec3> point_in_place(const WorldState& world, std::string_view place,
                                   const NavMesh& navmesh, Random& random);

// encounter_commands.cpp
Outcome run(WorldState& world, const command::Cast& cast);
Outcome run(WorldState& world, const command::SetMode& set);
Outcome run(WorldState& world, const command::SayText& words);
Outcome run(WorldState& world, const command::Dash& dash);
Outcome run(WorldState& world, const command::Flee& flee);
Outcome run(WorldState& world, const command::CallPack& call);
Outcome run(WorldState& world, const command::ChangeThreat& change);
Outcome run(WorldState& world, const command::Reset& reset);
Outcome run(WorldState& world, const command::SetStats& set);

// world_commands.cpp
Outcome run(WorldState& world, const command::SendSignal& send);
Outcome run(WorldState& world, const command::Count& count);
Outcome run(WorldState& world, const command::SetLight& set);

}  // namespace mobmind::handlers
