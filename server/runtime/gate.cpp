#include "runtime/gate.h"

#include <fmt/core.h>

#include "core/text.h"
#include "runtime/settings.h"

namespace mobmind::runtime {

namespace {

std::span<const command::Player> players_in(const Command& command) {
  if (const auto* one = std::get_if<command::Player>(&command)) return {one, 1};
  if (const auto* many = std::get_if<command::Players>(&command)) return many->players;
  return {};
}

// The entity of a command that only a player's owner may give.
EntityId steered_by(const Command& command) {
  if (const auto* walk = std::get_if<command::Walk>(&command)) return walk->id;
  if (const auto* remove = std::get_if<command::Remove>(&command)) return remove->id;
  if (const auto* faction = std::get_if<command::SetFaction>(&command)) return faction->id;
  if (const auto* hide = std::get_if<command::SetUntargetable>(&command)) return hide->id;
  return kNoEntity;
}

std::string_view name_of_command(const Command& command) {
  return std::visit([](const auto& body) { return body.kName; }, command);
}

}  // namespace

std::size_t weight_of(const Command& command) {
  if (const auto* many = std::get_if<command::Players>(&command)) return 1 + many->players.size();
  if (const auto* report = std::get_if<command::Report>(&command)) return 1 + report->mobs.size();
  if (const auto* spawn = std::get_if<command::Spawn>(&command)) {
    return 1 + spawn->route.stops.size();
  }
  return 1;
}

std::span<const Command> Gate::seal(const World& world, std::uint64_t mark,
                                    std::size_t most_weight) {
  scripted_ = script_.take(world.next_tick(), sealed_);
  for (const Command& command : sealed_) {
    if (const auto* remove = std::get_if<command::Remove>(&command)) owners_.erase(remove->id);
  }
  for (std::size_t weight = 0; taken_ < mark && weight < most_weight; ++taken_) {
    weight += admit(world, queue_.front());
    queue_.pop_front();
  }
  return sealed_;
}

std::size_t Gate::admit(const World& world, Input& input) {
  if (const auto* presence = std::get_if<Presence>(&input.what)) {
    change_presence(input.host, *presence);
    return 1;
  }
  auto& command = std::get<Command>(input.what);
  const std::size_t weight = weight_of(command);
  if (input.host != kNoHost) {
    Receipt& receipt = receipts_.emplace_back(Receipt{{input.host, weight, {input.sequence}}});
    if (std::optional<Refused> refused = check(world, input.host, command)) {
      receipt.result.outcome.refusal = refused->refusal;
      receipt.result.outcome.message = std::move(refused->message);
      return weight;
    }
    receipt.place = sealed_.size();
    note_owners(input.host, command);
  }
  sealed_.push_back(std::move(command));
  return weight;
}

void Gate::change_presence(HostId host, Presence presence) {
  for (const auto& [player, owner] : owners_) {
    if (owner.host != host) continue;
    if (presence == Presence::given_up) {
      sealed_.emplace_back(command::Remove{player});
    } else if (!owner.untargetable) {
      sealed_.emplace_back(command::SetUntargetable{player, presence == Presence::vanished});
    }
  }
  if (presence == Presence::given_up) {
    std::erase_if(owners_, [&](const auto& entry) { return entry.second.host == host; });
  }
}

std::optional<Refused> Gate::check(const World& world, HostId host, const Command& command) const {
  const auto not_owner = [&](EntityId player) {
    return Refused{WireRefusal::not_owner, fmt::format("{}.id: player {} belongs to another host",
                                                       name_of_command(command), player)};
  };
  std::size_t newcomers = std::holds_alternative<command::Spawn>(command) ? 1 : 0;
  for (const command::Player& player : players_in(command)) {
    const auto found = owners_.find(player.id);
    if (found == owners_.end()) {
      ++newcomers;
    } else if (found->second.host != host) {
      return not_owner(player.id);
    }
  }
  const auto steered = owners_.find(steered_by(command));
  if (steered != owners_.end() && steered->second.host != host) return not_owner(steered->first);

  const std::size_t most = context_.settings.max_entities;
  if (newcomers > 0 && world.mob_count() + spawns_ + owners_.size() + newcomers > most) {
    return Refused{WireRefusal::limit,
                   fmt::format("{}: the world would hold more than {} entities (--max-entities)",
                               name_of_command(command), most)};
  }
  return std::nullopt;
}

void Gate::note_owners(HostId host, const Command& command) {
  for (const command::Player& player : players_in(command)) {
    if (owners_.try_emplace(player.id, Owner{host}).second) claims_.push_back(player.id);
  }
  if (std::holds_alternative<command::Spawn>(command)) ++spawns_;
  if (const auto* remove = std::get_if<command::Remove>(&command)) owners_.erase(remove->id);
  if (const auto* hide = std::get_if<command::SetUntargetable>(&command)) {
    const auto found = owners_.find(hide->id);
    if (found != owners_.end()) found->second.untargetable = hide->value;
  }
}

std::vector<HostOutcome> Gate::settle(const World& world, const Frame& frame) {
  std::vector<HostOutcome> outcomes;
  outcomes.reserve(receipts_.size());
  for (Receipt& receipt : receipts_) {
    Outcome& outcome = outcomes.emplace_back(std::move(receipt.result)).outcome;
    outcome.tick = frame.tick;
    if (!receipt.place) continue;
    const CommandResult& result = frame.results[*receipt.place];
    outcome.refusal = static_cast<WireRefusal>(result.refusal);
    outcome.message = result.message;
    outcome.id = result.id;
  }
  // A claim holds only if the world took the player.
  for (const EntityId id : claims_) {
    const std::optional<EntityView> view = world.view(id);
    if (!view || !view->is_player) owners_.erase(id);
  }
  report_own_commands(frame);
  sealed_.clear();
  receipts_.clear();
  claims_.clear();
  spawns_ = 0;
  return outcomes;
}

void Gate::report_own_commands(const Frame& frame) const {
  for (std::size_t i = 0; i < sealed_.size(); ++i) {
    const CommandResult& result = frame.results[i];
    if (result.refusal == Refusal::none) continue;
    if (i < scripted_.size()) {
      context_.log.warning(scripted_[i].origin.describe(result.message));
    } else if (std::holds_alternative<command::ReloadRules>(sealed_[i])) {
      ++context_.stats.failed_reloads;
      context_.log.warning(
          fmt::format("world {} keeps its old archetypes: {}", quote(world_name_), result.message));
    }
  }
}

}  // namespace mobmind::runtime
