#include "runtime/tick/gate.h"

#include <fmt/core.h>

#include <utility>

#include "core/limits.h"

namespace mobmind::runtime {

namespace {

// A batch with more bad entries than this is refused whole.
constexpr std::size_t kMostRefusedEntries = 256;

std::span<const command::Player> players_in(const Command& command) {
  if (const auto* one = std::get_if<command::Player>(&command)) return {one, 1};
  if (const auto* many = std::get_if<command::Players>(&command)) return many->players;
  return {};
}

// It returns the entity of a command that only a player's owner may give.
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

const store::MoveStep* move_in(const Input& input) {
  const auto* step = std::get_if<std::shared_ptr<const store::MoveStep>>(&input.what);
  return step != nullptr ? step->get() : nullptr;
}

bool is_departure(const Input& input) {
  return move_in(input) != nullptr && move_in(input)->depart;
}

store::Input record_of(const Input& input, Tick tick) {
  if (const store::MoveStep* step = move_in(input)) {
    return {.host = store::kMover, .sequence = tick + std::uint64_t{1}, .move = {*step}};
  }
  store::Input record{input.host, input.sequence};
  if (const auto* command = std::get_if<Command>(&input.what)) record.command = *command;
  if (const auto* presence = std::get_if<Presence>(&input.what)) record.presence = *presence;
  if (const auto* reload = std::get_if<Reload>(&input.what)) record.reload = *reload->texts;
  return record;
}

}  // namespace

std::size_t weight_of(const Command& command) {
  if (const auto* many = std::get_if<command::Players>(&command)) return 1 + many->players.size();
  if (const auto* report = std::get_if<command::Report>(&command)) return 1 + report->mobs.size();
  if (const auto* spawn = std::get_if<command::Spawn>(&command)) {
    return std::min<std::size_t>(spawn->count, limits::kBatch) + spawn->route.stops.size() +
           spawn->visible_to.size();
  }
  return 1;
}

Input input_of(store::MoveStep step) {
  return {.what = std::make_shared<const store::MoveStep>(std::move(step))};
}

void Gate::meet(const store::NewHost& host) {
  hosts_.erase(host.replaces);
  hosts_.try_emplace(host.id, KnownHost{host.name, Ledger(kept_results_)});
}

void Gate::save(store::Checkpoint& checkpoint) const {
  for (const auto& [id, host] : hosts_) {
    host.ledger.save(checkpoint.hosts.emplace_back(store::SavedHost{id, host.name}));
    checkpoint.hosts.back().was_given_up = host.was_given_up;
  }
  for (const auto& [player, owner] : owners_) {
    checkpoint.owners.push_back({player, owner.host, owner.untargetable});
  }
  transfers_.save(checkpoint.moves);
  checkpoint.max_entities = max_entities_;
  if (reload_.texts) checkpoint.reloaded_texts = *reload_.texts;
}

void Gate::restore(const store::Checkpoint& checkpoint, const World& world, Reload reload) {
  for (const store::SavedHost& host : checkpoint.hosts) {
    hosts_.try_emplace(host.id,
                       KnownHost{host.name, Ledger(kept_results_, host), host.was_given_up});
  }
  for (const store::SavedOwner& owner : checkpoint.owners) {
    if (world.view(owner.player)) owners_[owner.player] = {owner.host, owner.untargetable};
  }
  transfers_.restore(checkpoint.moves);
  if (checkpoint.max_entities != 0) max_entities_ = checkpoint.max_entities;
  reload_ = std::move(reload);
  script_.skip_to(world.next_tick());
}

void Gate::push(Input input) {
  if (auto* reload = std::get_if<Reload>(&input.what)) {
    next_reload_ = std::move(*reload);
  } else {
    queue_.push_back(std::move(input));
  }
}

// A mob is packed as it stands before the tick, so it must leave before anything can happen to it.
void Gate::take_departures(const World& world, std::uint64_t mark) {
  for (Input& departure : std::exchange(put_off_, {})) take(world, departure);
  for (; taken_ < mark && is_departure(queue_.front()); ++taken_) {
    take(world, queue_.front());
    queue_.pop_front();
  }
}

std::span<const Command> Gate::seal(const World& world, std::uint64_t mark,
                                    std::size_t most_weight) {
  if (next_reload_) {
    Input reload{.what = *std::exchange(next_reload_, std::nullopt)};
    take(world, reload);
  }
  take_departures(world, mark);
  first_scripted_ = sealed_.size();
  scripted_ = script_.take(world.next_tick(), sealed_);
  for (const ScriptCommand& entry : scripted_) {
    if (const auto* remove = std::get_if<command::Remove>(&entry.command))
      owners_.erase(remove->id);
  }
  for (std::size_t weight = 0; taken_ < mark && weight < most_weight; ++taken_) {
    Input& input = queue_.front();
    if (is_departure(input)) {
      put_off_.push_back(std::move(input));
    } else {
      weight += take(world, input);
    }
    queue_.pop_front();
  }
  return sealed_;
}

std::size_t Gate::take(const World& world, Input& input) {
  if (keeps_record_) settled_.inputs.push_back(record_of(input, world.next_tick()));
  const store::MoveStep* step = move_in(input);
  if (step == nullptr) return admit(world, input);
  transfers_.take(world, *step, world.mob_count() + spawns_ + owners_.size() < max_entities_,
                  sealed_);
  if (step->arrive) ++spawns_;
  return 1;
}

std::size_t Gate::admit(const World& world, Input& input) {
  if (const auto* presence = std::get_if<Presence>(&input.what)) {
    change_presence(input.host, *presence);
    return 1;
  }
  if (const auto* reload = std::get_if<Reload>(&input.what)) {
    reloads_.emplace_back(sealed_.size(), *reload);
    sealed_.emplace_back(command::ReloadRules{reload->rules});
    return 1;
  }
  auto& command = std::get<Command>(input.what);
  const std::size_t weight = weight_of(command);
  if (input.host != kNoHost) {
    PendingResult& pending =
        pending_.emplace_back(PendingResult{{input.host, weight, {input.sequence}}});
    std::optional<Refused> refused;
    if (auto* batch = std::get_if<command::Players>(&command); batch && batch->each_alone) {
      refused = take_out_bad_entries(world, input.host, *batch, pending.result.numbered.refused);
    }
    if (!refused) refused = check(world, input.host, command);
    if (refused) {
      pending.result.numbered.refusal = refused->refusal;
      pending.result.numbered.message = std::move(refused->message);
      return weight;
    }
    pending.place = sealed_.size();
    note_owners(input.host, command);
  } else if (const auto* kick = std::get_if<command::Remove>(&command)) {
    owners_.erase(kick->id);
  }
  sealed_.push_back(std::move(command));
  return weight;
}

void Gate::change_presence(HostId host, Presence presence) {
  if (const auto known = hosts_.find(host); known != hosts_.end()) {
    known->second.was_given_up = presence == Presence::given_up;
  }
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
  const auto* spawn = std::get_if<command::Spawn>(&command);
  std::size_t newcomers = spawn != nullptr ? spawn->count : 0;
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

  const std::size_t most = max_entities_;
  if (newcomers > 0 && world.mob_count() + spawns_ + owners_.size() + newcomers > most) {
    return Refused{WireRefusal::limit,
                   fmt::format("{}: the world would hold more than {} entities (--max-entities)",
                               name_of_command(command), most)};
  }
  return std::nullopt;
}

std::optional<Refused> Gate::take_out_bad_entries(const World& world, HostId host,
                                                  command::Players& batch,
                                                  std::vector<RefusedEntry>& refused) const {
  const std::size_t entities = world.mob_count() + spawns_ + owners_.size();
  std::size_t room = std::min(max_entities_ - std::min(entities, max_entities_),
                              limits::kPlayers - std::min(owners_.size(), limits::kPlayers));
  const auto judge = [&](const Command& one, EntityId id) -> std::optional<Refused> {
    if (CommandResult result = check_values(one); result.refusal != Refusal::none) {
      return Refused{static_cast<WireRefusal>(result.refusal), std::move(result.message)};
    }
    if (owners_.contains(id)) return check(world, host, one);
    if (const std::optional<EntityState> view = world.view(id); view && !view->is_player) {
      return Refused{WireRefusal::duplicate_id, fmt::format("player.id: {} is a mob", id)};
    }
    if (room == 0) return Refused{WireRefusal::limit, "player: the world has no room for another"};
    --room;
    return std::nullopt;
  };
  std::uint32_t index = 0;
  for (const command::Player& player : std::exchange(batch.players, {})) {
    if (std::optional<Refused> fault = judge(player, player.id)) {
      if (refused.size() == kMostRefusedEntries) {
        return Refused{WireRefusal::limit,
                       fmt::format("players: more than {} entries are bad", kMostRefusedEntries)};
      }
      refused.push_back({index, player.id, fault->refusal, std::move(fault->message)});
    } else {
      batch.players.push_back(player);
    }
    ++index;
  }
  return std::nullopt;
}

void Gate::note_owners(HostId host, const Command& command) {
  for (const command::Player& player : players_in(command)) {
    if (owners_.try_emplace(player.id, Owner{host}).second) claims_.push_back(player.id);
  }
  if (const auto* spawn = std::get_if<command::Spawn>(&command)) spawns_ += spawn->count;
  if (const auto* remove = std::get_if<command::Remove>(&command)) owners_.erase(remove->id);
  if (const auto* hide = std::get_if<command::SetUntargetable>(&command)) {
    const auto found = owners_.find(hide->id);
    if (found != owners_.end()) found->second.untargetable = hide->value;
  }
}

Settled Gate::settle(const World& world, const Frame& frame) {
  std::vector<HostResult>& results = settled_.results;
  results.reserve(pending_.size());
  for (PendingResult& pending : pending_) {
    NumberedResult& numbered = results.emplace_back(std::move(pending.result)).numbered;
    numbered.tick = frame.tick;
    if (!pending.place) continue;
    const CommandResult& result = frame.results[*pending.place];
    numbered.refusal = static_cast<WireRefusal>(result.refusal);
    numbered.message = result.message;
    numbered.id = result.id;
  }
  for (const HostResult& result : results) {
    const auto host = hosts_.find(result.host);
    if (host != hosts_.end()) host->second.ledger.record(result.numbered);
  }
  // A claim holds only if the world took the player.
  for (const EntityId id : claims_) {
    const std::optional<EntityState> view = world.view(id);
    if (!view || !view->is_player) owners_.erase(id);
  }
  settle_own_commands(frame);
  settled_.transfers = transfers_.settle(frame);
  sealed_.clear();
  pending_.clear();
  claims_.clear();
  spawns_ = 0;
  return std::exchange(settled_, {});
}

void Gate::settle_own_commands(const Frame& frame) {
  for (std::size_t i = 0; i < scripted_.size(); ++i) {
    const CommandResult& result = frame.results[first_scripted_ + i];
    if (result.refusal == Refusal::none) continue;
    settled_.refused_script.push_back(scripted_[i].origin.describe(result.message));
  }
  for (const auto& [place, reload] : std::exchange(reloads_, {})) {
    if (frame.results[place].refusal == Refusal::none) {
      reload_ = reload;
    } else {
      settled_.refused_reloads.push_back(frame.results[place].message);
    }
  }
}

}  // namespace mobmind::runtime
