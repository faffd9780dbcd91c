#include "runtime/worlds/cluster_placement.h"

#include <fmt/core.h>

#include "core/text.h"
#include "runtime/clients/session.h"

namespace mobmind::runtime {

namespace {

using cluster::Parting;
using Done = cluster::Node::Change;

// A client that is told to try later backs off for longer and longer. Keeping it waiting for a
// while, though not as long as it waits for a Welcome, brings it back sooner after a failover.
constexpr double kLongestSearchSeconds = 3;
constexpr std::chrono::seconds kLongestCreation{30};
// Timeouts are noticed this often while the broker is away, and so brings no news.
constexpr std::chrono::milliseconds kReviewInterval{250};

WorldInfo info_of(const cluster::WorldRecord& world) {
  const cluster::WorldFacts& facts = world.facts;
  return {world.name, world.template_name, world.epoch,   facts.tick,  facts.tick_rate,
          facts.mobs, facts.players,       world.stepped, facts.paused};
}

bool has_room(const cluster::Roster& roster) {
  std::uint64_t room = 0;
  for (const auto& [name, node] : roster.nodes) {
    if (node.state != cluster::NodeState::gone) room += node.max_worlds;
  }
  const auto exists = [&](const auto& entry) { return roster.find_world(entry.first) != nullptr; };
  return room == 0 || std::cmp_less(std::ranges::count_if(roster.worlds, exists), room);
}

}  // namespace

cluster::WorldRecord record_of(const request::CreateWorld& wanted, const LoadedWorld& source) {
  auto mobs = static_cast<std::uint32_t>(source.setup.mobs.size());
  for (const SpawnerSetup& spawner : source.setup.spawners) mobs += spawner.count;
  return {.name = wanted.name,
          .template_name = wanted.template_name,
          .seed = wanted.seed,
          .stepped = wanted.stepped,
          .facts = {.tick_rate = static_cast<std::uint32_t>(source.setup.tick_rate), .mobs = mobs}};
}

ClusterPlacement::ClusterPlacement(const Context& context, net::EventLoop& loop, Hub& hub,
                                   const Directory& directory)
    : context_(context),
      loop_(loop),
      hub_(hub),
      directory_(directory),
      review_timer_(loop),
      node_(context.settings.cluster, hooks(), context.stats.cluster) {}

cluster::Node::Hooks ClusterPlacement::hooks() {
  const auto facts_of = [this](const std::string& name) -> std::optional<cluster::WorldFacts> {
    const std::optional<Directory::Entry> entry = directory_.find(name);
    if (!entry) return std::nullopt;
    const WorldInfo& info = entry->info;
    return {{info.tick, info.tick_rate, info.mobs, info.players, info.paused}};
  };
  return {
      .start = [this](const auto& world) { loop_.post([=, this] { start(world); }); },
      .stop = [this](const auto& name, Parting why) { loop_.post([=, this] { stop(name, why); }); },
      .facts_of = facts_of,
      .overload = [this] { return static_cast<std::uint32_t>(context_.stats.overload); },
      .changed = [this] { loop_.post([this] { review(); }); },
      .message =
          [this](const auto& bytes) {
            loop_.post([=, this] { hub_.courier().take_message(bytes); });
          },
      .info = context_.log.info,
      .warning = context_.log.warning};
}

bool ClusterPlacement::may_tick(Clock::time_point now) const {
  return !context_.settings.cluster.pause_without_lease || node_.has_lease(now);
}

void ClusterPlacement::join(cluster::NodeRecord self, std::vector<cluster::WorldRecord> worlds) {
  const cluster::Settings& settings = context_.settings.cluster;
  self.name = settings.node;
  self.lease_seconds = settings.lease_seconds;
  self.max_worlds = context_.settings.max_worlds;
  self.keeps_worlds = settings.keep_worlds;
  loop_.post([this] { hub_.on_fenced = [this](const auto& name) { node_.stopped(name); }; });
  node_.join(std::move(self), std::move(worlds));
}

bool ClusterPlacement::drain() {
  has_lost_progress_ = false;
  return node_.drain(Clock::now() + duration_of(context_.settings.cluster.drain_seconds)) &&
         !has_lost_progress_;
}

void ClusterPlacement::start(const cluster::WorldRecord& world) {
  const auto done = [this, name = world.name](const WorldInfo* info, const std::string& error) {
    if (info == nullptr) {
      context_.log.error(fmt::format("cannot start world {}: {}", quote(name), error));
      return node_.stopped(name, true);
    }
    context_.log.info(fmt::format("running world {} from tick {}, in epoch {}", quote(name),
                                  info->tick, info->epoch));
    node_.started(name);
  };
  const WorldOrder order{{world.name, world.template_name, world.seed, world.stepped},
                         Opening::recover_or_create,
                         world.epoch};
  if (const auto refused = hub_.start_world(order, done)) done(nullptr, refused->message);
}

void ClusterPlacement::stop(const std::string& world, Parting why) {
  WorldStream* channel = hub_.find_world(world);
  // The archive has fenced it off already, and the hub will say so.
  if (channel == nullptr || channel->is_leaving) return;
  const auto done = [this, world](bool stored) {
    if (!stored) has_lost_progress_ = true;
    node_.stopped(world);
  };
  const Close moving{CloseReason::not_ready, "the world is moving to another node"};
  if (why == Parting::hand_over) {
    hub_.stop_world(*channel, moving, context_.settings.cluster.drain_seconds, done);
  } else if (why == Parting::fenced) {
    context_.log.warning(fmt::format("world {} stops here: this node has lost it", quote(world)));
    hub_.drop_world(*channel, moving, done);
  } else {
    hub_.drop_world(*channel, {CloseReason::world_destroyed, "a host destroyed the world"}, done);
  }
}

void ClusterPlacement::find_world(SessionId session, const std::string& world) {
  searches_.push_back({session, world, Clock::now()});
  if (searches_.size() == 1) loop_.post([this] { review(); });
  if (node_.roster()->find_world(world) == nullptr) node_.hurry();
}

bool ClusterPlacement::is_missing(const std::string& world, Clock::time_point since) const {
  const auto roster = node_.roster();
  return roster->as_of > since && roster->find_world(world) == nullptr;
}

void ClusterPlacement::review() {
  const auto roster = node_.roster();
  for (Search& search : std::exchange(searches_, {})) {
    if (!finish(search, *roster)) searches_.push_back(std::move(search));
  }
  std::erase_if(creations_, [&](const Creation& creation) { return finish(creation, *roster); });
  if (searches_.empty() && creations_.empty()) return;
  review_timer_.after(kReviewInterval, [this] { review(); });
}

bool ClusterPlacement::finish(const Search& search, const cluster::Roster& roster) {
  Session* session = hub_.find_session(search.session);
  if (session == nullptr) return true;
  const WorldStream* here = hub_.find_world(search.world);
  const cluster::WorldRecord* world = roster.find_world(search.world);
  const cluster::NodeRecord* runner = world != nullptr ? roster.runner_of(*world) : nullptr;
  const double longest = std::min(kLongestSearchSeconds, context_.settings.handshake_timeout * 0.6);
  if (here != nullptr && !here->is_leaving) {
    session->world_is_here();
  } else if (runner != nullptr && runner->name != context_.settings.cluster.node) {
    session->close(CloseReason::redirect, "the world runs on node " + quote(runner->name),
                   runner->address);
  } else if (world == nullptr && roster.as_of > search.since) {
    session->world_is_missing(search.world);
  } else if (seconds_of(Clock::now() - search.since) > longest) {
    session->close(CloseReason::not_ready, world != nullptr ? "no node runs the world just now"
                                                            : "the cluster's broker is away");
  } else {
    return false;
  }
  return true;
}

std::optional<Refused> ClusterPlacement::create_world(const Caller& caller,
                                                      const request::CreateWorld& wanted) {
  const LoadedWorld* source = hub_.find_template(wanted.template_name);
  if (source == nullptr) {
    return Refused{WireRefusal::unknown_name, "create_world.template_name: there is no template " +
                                                  quote(wanted.template_name)};
  }
  if (!has_room(*node_.roster())) {
    return Refused{WireRefusal::limit, "create_world: every node has its worlds (--max-worlds)"};
  }
  const auto take = [this, caller, name = wanted.name](Done answer, std::uint64_t incarnation) {
    if (answer == Done::done) {
      creations_.push_back({caller, name, incarnation, Clock::now()});
      review();
    } else if (answer == Done::refused) {
      refuse(caller, WireRefusal::duplicate_id,
             "create_world.name: there is already a world " + quote(name));
    } else {
      refuse(caller, WireRefusal::not_ready,
             "create_world: the broker is away, and may or may not have taken it");
    }
  };
  node_.create(record_of(wanted, *source), [this, take](Done answer, std::uint64_t incarnation) {
    loop_.post([=] { take(answer, incarnation); });
  });
  return std::nullopt;
}

bool ClusterPlacement::finish(const Creation& creation, const cluster::Roster& roster) {
  const cluster::WorldRecord* world = roster.find_world(creation.world);
  if (world == nullptr || world->incarnation != creation.incarnation) {
    refuse(creation.caller, WireRefusal::unknown_name, "create_world: it was destroyed at once");
  } else if (roster.runner_of(*world) != nullptr) {
    const Caller& caller = creation.caller;
    hub_.send_reply({caller.session,
                     {.id = caller.request, .tick = world->facts.tick, .body = info_of(*world)}});
  } else if (Clock::now() - creation.since > kLongestCreation) {
    refuse(creation.caller, WireRefusal::not_ready,
           "create_world: it has been made, but no node has started it yet; see their logs");
  } else {
    return false;
  }
  return true;
}

void ClusterPlacement::destroy_world(const Caller& caller, const std::string& name) {
  const auto take = [this, caller, name](Done answer) {
    if (answer == Done::done) {
      hub_.send_reply({caller.session, {.id = caller.request}});
    } else if (answer == Done::refused) {
      refuse(caller, WireRefusal::unknown_name,
             "destroy_world.name: there is no world " + quote(name));
    } else {
      refuse(caller, WireRefusal::not_ready,
             "destroy_world: the broker is away, and may or may not have taken it");
    }
  };
  node_.destroy(name, [this, take](Done answer, auto) { loop_.post([=] { take(answer); }); });
}

std::vector<WorldInfo> ClusterPlacement::list_worlds(const std::optional<std::string>& only) const {
  const auto roster = node_.roster();
  std::vector<WorldInfo> worlds;
  for (const auto& [name, world] : roster->worlds) {
    if (world.state == cluster::WorldState::destroyed || (only && name != *only)) continue;
    const std::optional<Directory::Entry> here = directory_.find(name);
    worlds.push_back(here ? here->info : info_of(world));
  }
  return worlds;
}

void ClusterPlacement::refuse(const Caller& caller, WireRefusal refusal, std::string message) {
  hub_.send_reply({caller.session, {caller.request, refusal, std::move(message)}});
}

}  // namespace mobmind::runtime
