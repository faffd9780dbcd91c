// In a cluster, this server runs the worlds that its node is given, sends clients to where theirs
// run, and makes and destroys worlds for the whole cluster.

#include <fmt/core.h>

#include "cluster/node.h"
#include "core/base64.h"
#include "core/named.h"
#include "core/text.h"
#include "runtime/worlds/placement.h"

namespace mobmind::runtime {

namespace {

using cluster::Parting;
using Done = cluster::Node::Change;

// A client that is told to try later backs off for longer and longer. Keeping it waiting for a
// while, though not as long as it waits for a Welcome, brings it back sooner after a failover.
constexpr double kLongestSearchSeconds = 3;

// Timeouts are noticed this often while the broker is away, and so brings no news.
constexpr std::chrono::milliseconds kReviewInterval{250};

WorldInfo info_of(const cluster::WorldRecord& world) {
  const cluster::WorldFacts& facts = world.facts;
  return {world.name,      world.template_name, world.epoch,   facts.tick,
          facts.tick_rate, facts.mobs,          facts.players, world.stepped,
          facts.paused,    facts.content,       facts.ending};
}

bool has_room(const cluster::Roster& roster) {
  std::uint64_t room = 0;
  for (const auto& [name, node] : roster.nodes) {
    if (node.state != cluster::NodeState::gone) room += node.max_worlds;
  }
  const auto exists = [&](const auto& entry) { return roster.find_world(entry.first) != nullptr; };
  return room == 0 || std::cmp_less(std::ranges::count_if(roster.worlds, exists), room);
}

cluster::WorldRecord record_of(const request::CreateWorld& wanted, const LoadedWorld& source) {
  auto mobs = static_cast<std::uint32_t>(source.setup.mobs.size());
  for (const SpawnerSetup& spawner : source.setup.spawners) mobs += spawner.count;
  return {.name = wanted.name,
          .template_name = wanted.template_name,
          .seed = wanted.seed,
          .stepped = wanted.stepped,
          .facts = {.tick_rate = static_cast<std::uint32_t>(source.setup.tick_rate), .mobs = mobs},
          .order = to_base64(encode_named(wanted))};
}

class ClusterPlacement final : public Placement {
 public:
  ClusterPlacement(NetworkContext& context, WorldRegistry& worlds, const Directory& directory,
                   TransferRouter& transfers)
      : context_(context), worlds_(worlds), directory_(directory), transfers_(transfers) {}

  store::Archive* archive() override { return &node_.archive(); }

  bool may_tick(Clock::time_point now) const override {
    return !context_.settings.cluster.pause_without_lease || node_.has_lease(now);
  }

  void start(const Startup& startup) override {
    const cluster::Settings& settings = context_.settings.cluster;
    const std::string& host =
        settings.address.empty() ? context_.settings.address : settings.address;
    cluster::NodeRecord self{.address = cluster::address_of(host, startup.port).value(),
                             .threads = static_cast<std::uint32_t>(startup.threads)};
    self.name = settings.node;
    self.lease_seconds = settings.lease_seconds;
    self.max_worlds = context_.settings.max_worlds;
    self.keeps_worlds = settings.keep_worlds;
    context_.loop.post([this] {
      worlds_.on_fenced = [this](const auto& name) { node_.stopped(name); };
      worlds_.on_failed = [this](const WorldOrder& order) {
        node_.stopped(order.wanted.name, true);
      };
      worlds_.on_new_template = [this](const auto& name) { node_.add_template(name); };
    });
    std::vector<cluster::WorldRecord> worlds;
    for (const auto& source : startup.templates) {
      self.templates.push_back(source->name);
      if (worlds.size() == startup.running) continue;
      worlds.push_back(
          record_of({source->name, source->name, 0, context_.settings.stepped}, *source));
    }
    // Other nodes send clients here as soon as one world runs.
    startup.open();
    node_.join(std::move(self), std::move(worlds));
  }

  bool drain() override {
    has_lost_progress_ = false;
    return node_.drain(Clock::now() + duration_of(context_.settings.cluster.drain_seconds)) &&
           !has_lost_progress_;
  }

  void leave() override { node_.leave(); }

  void locate(const std::string& world, std::function<void(Location)> done) override {
    searches_.push_back({world, std::move(done), Clock::now()});
    if (searches_.size() == 1) context_.loop.post([this] { review(); });
    if (node_.roster()->find_world(world) == nullptr) node_.hurry();
  }

  bool is_missing(const std::string& world, Clock::time_point since) const override {
    const auto roster = node_.roster();
    return roster->as_of > since && roster->find_world(world) == nullptr;
  }

  void send(const std::string& to, std::string bytes) override { node_.send(to, std::move(bytes)); }

  std::variant<Refused, std::string> node_of(const std::string& name) const override {
    const auto roster = node_.roster();
    const cluster::WorldRecord* world = roster->find_world(name);
    if (world == nullptr) return unknown_world(name);
    const cluster::NodeRecord* runner = roster->runner_of(*world);
    if (runner != nullptr && runner->name != context_.settings.cluster.node) return runner->name;
    return Refused{WireRefusal::not_ready, "no node runs the world just now"};
  }

  std::vector<std::string> other_nodes() const override {
    std::vector<std::string> names;
    const auto roster = node_.roster();
    for (const auto& [name, node] : roster->nodes) {
      if (node.state != cluster::NodeState::gone && name != context_.settings.cluster.node)
        names.push_back(name);
    }
    return names;
  }

  void send_request(const std::string& node, const std::string& message) override {
    node_.send_request(node, message);
  }

  std::optional<Refused> create_world(const Caller& caller,
                                      const request::CreateWorld& wanted) override {
    const LoadedWorld* source = worlds_.find_template(wanted.template_name);
    if (source == nullptr) return unknown_template(wanted.template_name);
    const auto roster = node_.roster();
    const cluster::WorldRecord* old = roster->find_world(wanted.name);
    if (old != nullptr && old->facts.ending) return still_ending(wanted.name);
    if (!has_room(*roster)) {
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
      context_.loop.post([=] { take(answer, incarnation); });
    });
    return std::nullopt;
  }

  std::optional<Refused> destroy_world(const Caller& caller, const std::string& name,
                                       Epoch epoch) override {
    const auto take = [this, caller, name](Done answer) {
      if (answer == Done::done) {
        context_.send_reply({caller.session, {.id = caller.request}});
      } else if (answer == Done::refused) {
        refuse(caller, WireRefusal::unknown_name,
               "destroy_world.name: there is no world " + quote(name));
      } else {
        refuse(caller, WireRefusal::not_ready,
               "destroy_world: the broker is away, and may or may not have taken it");
      }
    };
    node_.destroy(name, epoch,
                  [this, take](Done answer, auto) { context_.loop.post([=] { take(answer); }); });
    return std::nullopt;
  }

  std::vector<WorldInfo> list_worlds(const std::optional<std::string>& only) const override {
    const auto roster = node_.roster();
    std::vector<WorldInfo> worlds;
    for (const auto& [name, world] : roster->worlds) {
      if (world.state == cluster::WorldState::destroyed || (only && name != *only)) continue;
      const std::optional<Directory::Entry> here = directory_.find(name);
      worlds.push_back(here ? here->info : info_of(world));
    }
    return worlds;
  }

 private:
  // A client waits to be told where its world is.
  struct Search {
    std::string world;
    std::function<void(Location)> done;
    Clock::time_point since;
  };
  // A world has been added to the records, and its host waits for it to run.
  struct Creation {
    Caller caller;
    std::string world;
    std::uint64_t incarnation = 0;
    Clock::time_point since;
  };

  cluster::Node::Hooks hooks() {
    const auto facts_of = [this](const std::string& name) -> std::optional<cluster::WorldFacts> {
      const std::optional<Directory::Entry> entry = directory_.find(name);
      if (!entry) return std::nullopt;
      const WorldInfo& info = entry->info;
      return {{info.tick, info.tick_rate, info.mobs, info.players, info.paused, info.content,
               info.ending}};
    };
    return {
        .start =
            [this](const auto& world) { context_.loop.post([=, this] { start_world(world); }); },
        .stop = [this](const auto& name,
                       Parting why) { context_.loop.post([=, this] { stop_world(name, why); }); },
        .shadow =
            [this](const auto& name) {
              context_.loop.post([=, this] {
                worlds_.shadow(name, std::bind_front(&cluster::Node::shadowed, &node_, name));
              });
            },
        .drop_shadow =
            [this](const auto& name) {
              context_.loop.post([=, this] { worlds_.drop_shadow(name); });
            },
        .facts_of = facts_of,
        .overload = [this] { return static_cast<std::uint32_t>(context_.stats.overload); },
        .changed = [this] { context_.loop.post([this] { review(); }); },
        .message =
            [this](const auto& bytes) {
              context_.loop.post([=, this] {
                take_message(bytes, std::bind_front(&TransferRouter::take_message, &transfers_));
              });
            },
        .request =
            [this](const auto& bytes) {
              context_.loop.post([=, this] { take_message(bytes, on_request); });
            },
        .info = context_.log.info,
        .warning = context_.log.warning};
  }

  void start_world(const cluster::WorldRecord& world) {
    const auto done = [this, name = world.name](const WorldInfo* info, const std::string& error) {
      if (info == nullptr) {
        context_.log.error(fmt::format("cannot start world {}: {}", quote(name), error));
        return node_.stopped(name, true);
      }
      context_.log.info(fmt::format("running world {} from tick {}, in epoch {}", quote(name),
                                    info->tick, info->epoch));
      node_.started(name);
    };
    WorldOrder order{{world.name, world.template_name, world.seed, world.stepped},
                     Opening::recover_or_create,
                     world.epoch};
    try {
      if (!world.order.empty())
        order.wanted = decode_named<request::CreateWorld>(from_base64(world.order).value_or(""));
    } catch (const InputError& error) {
      return done(nullptr, error.what());
    }
    if (const auto refused = worlds_.start_world(order, done)) done(nullptr, refused->message);
  }

  void stop_world(const std::string& world, Parting why) {
    WorldStream* stream = worlds_.find_world(world);
    // The archive has fenced it off already, and the registry will say so.
    if (stream == nullptr || stream->is_leaving) return;
    const auto done = [this, world](bool stored) {
      if (!stored) has_lost_progress_ = true;
      node_.stopped(world);
    };
    const Close moving{CloseReason::not_ready, "the world is moving to another node"};
    if (why == Parting::hand_over) {
      worlds_.stop_world(*stream, moving, context_.settings.cluster.drain_seconds, done);
    } else if (why == Parting::to_heir) {
      worlds_.pass_to_heir(*stream, moving, context_.settings.cluster.drain_seconds, done);
    } else if (why == Parting::fenced) {
      context_.log.warning(fmt::format("world {} stops here: this node has lost it", quote(world)));
      worlds_.drop_world(*stream, moving, done);
    } else {
      worlds_.drop_world(*stream, {CloseReason::world_destroyed, "a host destroyed the world"},
                         done);
    }
  }

  void take_message(std::string_view bytes, const std::function<void(std::string_view)>& take) {
    try {
      take(bytes);
    } catch (const InputError& error) {
      context_.log_sparingly(
          fmt::format("a message from another node is malformed: {}", error.what()));
    }
  }

  void review() {
    const auto roster = node_.roster();
    for (Search& search : std::exchange(searches_, {})) {
      if (const std::optional<Location> location = location_of(search, *roster)) {
        search.done(*location);
      } else {
        searches_.push_back(std::move(search));
      }
    }
    std::erase_if(creations_, [&](const Creation& creation) { return finish(creation, *roster); });
    if (searches_.empty() && creations_.empty()) return;
    review_timer_.after(kReviewInterval, [this] { review(); });
  }

  std::optional<Location> location_of(const Search& search, const cluster::Roster& roster) {
    const WorldStream* here = worlds_.find_world(search.world);
    const cluster::WorldRecord* world = roster.find_world(search.world);
    const cluster::NodeRecord* runner = world != nullptr ? roster.runner_of(*world) : nullptr;
    const double longest =
        std::min(kLongestSearchSeconds, context_.settings.handshake_timeout * 0.6);
    if (here != nullptr && !here->is_leaving) return RunsHere{};
    if (runner != nullptr && runner->name != context_.settings.cluster.node) {
      return Close{.reason = CloseReason::redirect,
                   .message = "the world runs on node " + quote(runner->name),
                   .address = runner->address};
    }
    if (world == nullptr && roster.as_of > search.since) return NoSuchWorld{};
    if (seconds_of(Clock::now() - search.since) <= longest) return std::nullopt;
    return Close{CloseReason::not_ready, world != nullptr ? "no node runs the world just now"
                                                          : "the cluster's broker is away"};
  }

  bool finish(const Creation& creation, const cluster::Roster& roster) {
    const cluster::WorldRecord* world = roster.find_world(creation.world);
    if (world == nullptr || world->incarnation != creation.incarnation) {
      refuse(creation.caller, WireRefusal::unknown_name, "create_world: it was destroyed at once");
    } else if (roster.runner_of(*world) != nullptr) {
      const Caller& caller = creation.caller;
      context_.send_reply(
          {caller.session,
           {.id = caller.request, .tick = world->facts.tick, .body = info_of(*world)}});
    } else if (seconds_of(Clock::now() - creation.since) >
               context_.settings.cluster.create_seconds) {
      refuse(creation.caller, WireRefusal::not_ready,
             "create_world: it has been made, but no node has started it yet; see their logs");
    } else {
      return false;
    }
    return true;
  }

  void refuse(const Caller& caller, WireRefusal refusal, std::string message) {
    context_.send_reply({caller.session, {caller.request, refusal, std::move(message)}});
  }

  NetworkContext& context_;
  WorldRegistry& worlds_;
  const Directory& directory_;
  TransferRouter& transfers_;
  std::vector<Search> searches_;
  std::vector<Creation> creations_;
  net::Timer review_timer_{context_.loop};
  std::atomic<bool> has_lost_progress_ = false;
  cluster::Node node_{context_.settings.cluster, hooks(), context_.stats.cluster};
};

}  // namespace

std::unique_ptr<Placement> make_cluster_placement(NetworkContext& context, WorldRegistry& worlds,
                                                  const Directory& directory,
                                                  TransferRouter& transfers) {
  return std::make_unique<ClusterPlacement>(context, worlds, directory, transfers);
}

}  // namespace mobmind::runtime
