// This file is a session's requests: who may ask what, and where each is answered.

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "runtime/clients/session.h"

namespace mobmind::runtime {

namespace {

template <class... Kinds>
bool is_one_of(const RequestBody& body) {
  return (std::holds_alternative<Kinds>(body) || ...);
}

// Such a name is safe in a URL, a file name and a log.
bool is_plain_name(std::string_view name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  return !name.empty() && name.front() != '.' && std::all_of(name.begin(), name.end(), is_plain);
}

// This is what a request counts for against its session's rate.
double work_of(const RequestBody& body) {
  // An area is searched on the network thread, and a script or a token is no quicker to read.
  constexpr double kSearch = 20;
  double work = is_one_of<request::Area, request::RenewToken>(body) ? kSearch : 1;
  if (const auto* run = std::get_if<request::RunCommands>(&body)) {
    for (const Command& command : run->commands) work += static_cast<double>(weight_of(command));
    if (!run->script.empty()) work += kSearch + static_cast<double>(run->script.size());
  }
  return work;
}

}  // namespace

void Session::take(Request& request) {
  ++open_requests_;
  ++stats_.requests;
  auto* body = std::get_if<RequestBody>(&request.body);
  work_.spend(body != nullptr ? work_of(*body) : 1, Clock::now());
  std::optional<Refused> refused =
      body != nullptr ? check_rights(request) : std::get<Refused>(request.body);
  if (!refused) refused = start({id_, request.id}, request);
  if (!refused) return;
  const Tick tick = world_ != nullptr ? world_->info.tick : 0;
  send_reply({id_, {request.id, refused->refusal, std::move(refused->message), tick}});
}

std::optional<Refused> Session::check_rights(const Request& asked) const {
  using namespace request;
  const auto& body = std::get<RequestBody>(asked.body);
  const auto refuse = [&](WireRefusal refusal, std::string_view why) {
    const std::string_view name = std::visit([](const auto& ask) { return ask.kName; }, body);
    return Refused{refusal, fmt::format("{}: {}", name, why)};
  };
  if (is_one_of<RenewToken>(body)) return std::nullopt;
  const bool is_for_hosts =
      is_one_of<CreateWorld, DestroyWorld, Kick, Step, SetPaused, MoveMob, RunCommands,
                ReadOutcomes, AcknowledgeOutcomes, request::Reload>(body);
  if (is_for_hosts && role_ != Role::host) {
    return refuse(WireRefusal::forbidden, "only a host may ask for this");
  }
  const auto* move = std::get_if<MoveMob>(&body);
  if (move != nullptr && !grant_.allows_world(move->world)) {
    return Refused{WireRefusal::forbidden, "move_mob.world: the token does not allow it"};
  }
  if (!asked.world.empty() && (!grant_.allows_world(asked.world) || grant_.is_scoped())) {
    return refuse(WireRefusal::forbidden, "the token does not allow it to name that world");
  }
  if (is_one_of<request::Reload>(body) && grant_.world) {
    return refuse(WireRefusal::forbidden, "it needs a token for every world");
  }
  if (grant_.is_scoped()) {
    const auto* nearby = std::get_if<NearbyEnemies>(&body);
    const auto* sight = std::get_if<request::Sight>(&body);
    const bool in_scope = is_one_of<ListWorlds>(body) ||
                          (sight != nullptr && sight->mob != kNoEntity) ||
                          (nearby != nullptr && nearby->player == grant_.player);
    if (!in_scope) return refuse(WireRefusal::forbidden, "it is outside the token's scope");
  }
  if (world_ == nullptr && asked.world.empty() &&
      !is_one_of<ListWorlds, CreateWorld, DestroyWorld, ReadOutcomes, AcknowledgeOutcomes,
                 request::Reload>(body)) {
    return refuse(WireRefusal::wrong_kind, "the lobby has no world to ask");
  }
  const auto* points = std::get_if<RandomPoints>(&body);
  if (points != nullptr && points->count > settings_.max_random_points) {
    return refuse(WireRefusal::limit, fmt::format("more than {} at once (--max-random-points)",
                                                  settings_.max_random_points));
  }
  return std::nullopt;
}

// Unless it returns a refusal, a reply has been sent or will be.
std::optional<Refused> Session::start(const Caller& caller, Request& asked) {
  using namespace request;
  auto& body = std::get<RequestBody>(asked.body);
  if (const auto* create = std::get_if<CreateWorld>(&body)) return create_world(caller, *create);
  const Tick tick = world_ != nullptr ? world_->info.tick : 0;
  if (const auto* renewal = std::get_if<RenewToken>(&body)) {
    std::optional<Refused> refused = renew(renewal->token);
    if (!refused) send_reply({id_, {.id = caller.request, .tick = tick}});
    return refused;
  }
  if (is_one_of<ListWorlds>(body)) {
    WorldList list = list_worlds();
    work_.spend(static_cast<double>(list.worlds.size()) / 16, Clock::now());
    send_reply({id_, {.id = caller.request, .tick = tick, .body = std::move(list)}});
    return std::nullopt;
  }
  if (const auto* destroy = std::get_if<DestroyWorld>(&body)) {
    if (!grant_.allows_world(destroy->name)) {
      return Refused{WireRefusal::forbidden, "destroy_world.name: the token does not allow it"};
    }
    // Only the node that runs a world knows whether it still holds outcomes.
    if (!settings_.outcomes) return server_.placement.destroy_world(caller, destroy->name, 0);
    asked.world = destroy->name;
  } else if (is_one_of<ReadOutcomes, AcknowledgeOutcomes>(body)) {
    asked.world = grant_.world.value_or(asked.world);
  } else if (asked.world.empty() && !is_one_of<request::Reload>(body)) {
    return server_.requests.ask_joined(caller, *world_, body, grant_.is_scoped());
  }
  return server_.requests.ask(caller, asked);
}

std::optional<Refused> Session::create_world(const Caller& caller,
                                             const request::CreateWorld& wanted) {
  if (!is_plain_name(wanted.name)) {
    return Refused{WireRefusal::bad_value,
                   "create_world.name: must be letters, digits, _, - and ., and not start with ."};
  }
  if (!grant_.allows_world(wanted.name)) {
    return Refused{WireRefusal::forbidden, "create_world.name: the token does not allow it"};
  }
  if (wanted.expire_after < 0 || wanted.expire_after > limits::kSeconds) {
    return Refused{
        WireRefusal::bad_value,
        fmt::format("create_world.expire_after: must be from 0 to {}", limits::kSeconds)};
  }
  // The factors have the limits of a mob's own.
  const CommandResult factors = check_values(command::SetStats{1, wanted.multiply});
  if (factors.refusal != Refusal::none) {
    return Refused{WireRefusal::bad_value,
                   "create_world" + factors.message.substr(command::SetStats::kName.size())};
  }
  return server_.placement.create_world(caller, wanted);
}

WorldList Session::list_worlds() const {
  WorldList list{server_.placement.list_worlds(grant_.world)};
  for (WorldInfo& info : list.worlds) info = as_granted(std::move(info));
  if (grant_.may_host) list.templates = server_.worlds.template_names();
  return list;
}

WorldInfo Session::as_granted(WorldInfo info) const {
  if (grant_.is_scoped()) info.mobs = info.players = 0;
  return info;
}

// Answers come in order with the frames, so the view is at the tick that was asked.
void Session::keep_to_scope(AddressedReply& answer) const {
  const auto is_outside = [&](EntityId id) {
    const auto found = answer.slots.find(id);
    return view_ == nullptr || found == answer.slots.end() ||
           !world_->replicator.holds(*view_, found->second, id);
  };
  Reply& reply = answer.reply;
  if (answer.about != kNoEntity && is_outside(answer.about)) {
    // The reply is the same whether or not there is such a mob.
    reply = {reply.id, WireRefusal::forbidden, "sight.mob: it is not in your interest", reply.tick};
  } else if (auto* sight = std::get_if<SightView>(&reply.body)) {
    std::erase_if(sight->visible, is_outside);
    sight->nearest = sight->visible.empty() ? kNoEntity : sight->visible.front();
  } else if (auto* nearby = std::get_if<NearbyEnemiesAnswer>(&reply.body)) {
    std::erase_if(nearby->mobs, is_outside);
  }
}

void Session::send_reply(AddressedReply answer) {
  --open_requests_;
  if (grant_.is_scoped()) keep_to_scope(answer);
  send_message(std::move(answer.reply));
  pace_reading();
}

}  // namespace mobmind::runtime
