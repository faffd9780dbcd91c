#include "sim/commands/apply.h"

#include <fmt/core.h>

#include "core/text.h"
#include "sim/commands/handlers.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/reload.h"

namespace mobmind {

namespace handlers {

Outcome require(const WorldState& world, std::string_view field, EntityId id, Need need,
                Slot& slot) {
  const auto refuse = [&](Refusal refusal, std::string_view cause) {
    return Refused{refusal, std::string(field), fmt::format("{} {}", id, cause)};
  };
  const Body* body = world.find(world.handle_for(id));
  if (body == nullptr) return refuse(Refusal::unknown_id, "is not in this world");
  slot = static_cast<Slot>(body - world.bodies.data());
  const bool needs_mob =
      need == Need::mob || need == Need::living_mob || need == Need::thinking_mob;
  if (needs_mob && body->is_player) return refuse(Refusal::wrong_kind, "is a player, not a mob");
  if (need == Need::living_player && !body->is_player) {
    return refuse(Refusal::wrong_kind, "is a mob, not a player");
  }
  if (need == Need::thinking_mob && !world.kind_of(slot).senses) {
    return refuse(Refusal::wrong_kind, "is a dummy");
  }
  if (need != Need::any && need != Need::mob && body->life != Life::alive)
    return refuse(Refusal::dead, "is dead");
  return std::nullopt;
}

Refused unknown_name(std::string_view field, std::string_view name) {
  return {Refusal::unknown_name, std::string(field),
          fmt::format("there is no {} {}", field, quote(name))};
}

Refused off_navmesh(std::string field, Vec3 at) {
  return {Refusal::off_navmesh, std::move(field),
          fmt::format("({}, {}, {}) is not on walkable ground", at.x, at.y, at.z)};
}

Refused over_limit(std::string_view what, std::size_t limit) {
  return {Refusal::limit, "id", fmt::format("a world holds at most {} {}", limit, what)};
}

Source source_for(const WorldState& world, EntityId id) { return {id, world.handle_for(id)}; }

CommandResult result_of(std::string_view command, const Refused& refused) {
  return {refused.refusal, fmt::format("{}.{}: {}", command, refused.field, refused.cause),
          kNoEntity, refused.field};
}

}  // namespace handlers

namespace {

// Nobody can act on a private mob that is not visible to them, nor it on them.
template <class CommandType>
handlers::Outcome check_visibility(const WorldState& world, const CommandType& command) {
  const auto check = [&](EntityId source, EntityId target) -> handlers::Outcome {
    const Handle victim = world.handle_for(target);
    if (!victim || world.may_meet(world.handle_for(source), victim.slot)) return std::nullopt;
    return handlers::Refused{
        Refusal::wrong_kind, "source",
        fmt::format("{} and {} are not visible to each other", source, target)};
  };
  if constexpr (requires { check(command.source, command.target); }) {
    return check(command.source, command.target);
  } else if constexpr (requires { check(command.source, command.mob); }) {
    return check(command.source, command.mob);
  } else {
    return std::nullopt;
  }
}

template <class CommandType>
CommandResult carry_out(WorldState& world, const CommandType& command) {
  const EntityId next_id = world.next_server_id;
  handlers::Outcome refused = check_visibility(world, command);
  if (!refused) refused = handlers::run(world, command);
  if (refused) return handlers::result_of(CommandType::kName, *refused);
  drain_hits(world);
  if constexpr (std::is_same_v<CommandType, command::Spawn>) {
    return {.id = command.id != kNoEntity ? command.id : next_id};
  }
  return {};
}

CommandResult carry_out(WorldState& world, const command::ReloadRules& reload) {
  return reload_rules(world, reload.rules);
}

CommandResult carry_out(WorldState&, const command::Admit&) {
  throw std::logic_error("admit_mob carries this out, since saving stands above commands");
}

}  // namespace

CommandResult apply_command(WorldState& world, const Command& command) {
  CommandResult checked = check_values(command);
  if (checked.refusal != Refusal::none) return checked;
  return std::visit([&](const auto& each) { return carry_out(world, each); }, command);
}

}  // namespace mobmind
