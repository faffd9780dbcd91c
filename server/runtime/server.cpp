#include "runtime/server.h"

#include <fmt/core.h>

#include <future>

#include "core/limits.h"
#include "core/text.h"
#include "net/listener.h"
#include "runtime/clients/session.h"
#include "runtime/http/http_server.h"
#include "runtime/tick/journal_player.h"
#include "runtime/worlds/cluster_placement.h"

namespace mobmind::runtime {

namespace {

// How long a stopping server waits for its clients to take their Close.
constexpr std::chrono::seconds kFarewell{1};
// And how many seconds it goes on trying an archive that fails.
constexpr double kStopPatience = 2;

net::ListenerOptions listener_options(const Settings& settings, Hub& hub) {
  net::ListenerOptions options;
  options.address = settings.address;
  options.port = static_cast<std::uint16_t>(settings.port);
  options.tls_certificate_file = settings.tls_certificate_file;
  options.tls_key_file = settings.tls_key_file;
  options.allowed_origins = settings.allowed_origins;
  options.max_connections = settings.max_connections;
  options.max_frame_bytes = settings.max_observer_frame_bytes;
  options.handshake_timeout = milliseconds_of(settings.handshake_timeout);
  options.send_buffer_bytes = settings.send_buffer_bytes;
  options.on_refused = [&hub](std::string_view peer, std::string_view why) {
    hub.log_sparingly(fmt::format("refused {}: {}", peer.empty() ? "a connection" : peer, why));
  };
  return options;
}

void check_templates(const Settings& settings, const std::vector<LoadedWorld>& worlds) {
  std::set<std::string_view> names;
  for (const LoadedWorld& world : worlds) {
    const std::string file = world.files.empty() ? world.name : world.files.front().string();
    if (!names.insert(world.name).second) {
      throw InputError(file, 0, "another world is also named " + quote(world.name));
    }
    if (world.name.size() > limits::kNameBytes || !is_valid_utf8(world.name)) {
      throw InputError(
          file, 0,
          fmt::format("a world's name must be UTF-8 of at most {} bytes", limits::kNameBytes));
    }
    std::size_t mobs = world.setup.mobs.size();
    for (const SpawnerSetup& spawner : world.setup.spawners) mobs += spawner.count;
    if (mobs > settings.max_entities) {
      throw InputError(file, 0, fmt::format("{} mobs are more than --max-entities allows", mobs));
    }
  }
}

}  // namespace

struct Server::Parts {
  Parts(Settings given, const Workers& workers, Log given_log, const Metrics& metrics,
        std::shared_ptr<store::Archive> given_archive)
      : settings(std::move(given)),
        log(std::move(given_log)),
        threads(workers.threads()),
        member(settings.cluster.is_on()
                   ? std::make_shared<ClusterPlacement>(context, loop, hub, directory)
                   : nullptr),
        archive(member ? std::shared_ptr<store::Archive>(member, &member->archive())
                       : std::move(given_archive)),
        writer(archive ? std::make_unique<store::Writer>(*archive, settings.recording,
                                                         stats.recording, log.info, log.error)
                       : nullptr),
        builder(context, workers, archive.get(), std::bind_front(&Parts::pass_on_rules, this)),
        ticker(context, workers,
               {std::bind_front(&Parts::deliver, this),
                std::bind_front(&WorldBuilder::dispose, &builder),
                [this](Clock::time_point now) { return !member || member->may_tick(now); }}),
        hub(context, loop, ticker, builder, directory, writer.get(), member.get()),
        listener(loop, listener_options(settings, hub),
                 [this](net::Connection& peer) { return std::make_unique<Session>(hub, peer); }),
        http(settings, http_sources(metrics)),
        network([this] { loop.run(); }) {}

  ~Parts() {
    stop_worlds();
    ticker.stop();
    builder.stop();
    if (writer) writer->stop();
    net::Timer timer(loop);
    loop.post([&] {
      listener.stop_accepting();
      hub.close_all();
      stop_when_closed(timer, Clock::now() + kFarewell);
    });
    network.join();
  }

  bool stop_worlds() {
    if (stopping.exchange(true) || !writer) return true;
    const bool has_drained = !member || !has_opened || member->drain();
    const bool has_stored =
        await([this](const auto& finish) { hub.stop_all_worlds(kStopPatience, finish); });
    if (member) member->leave();
    return has_drained && has_stored;
  }

  void stop_when_closed(net::Timer& timer, Clock::time_point deadline) {
    if (listener.connection_count() == 0 || Clock::now() > deadline) return loop.stop();
    timer.after(std::chrono::milliseconds(5),
                [this, &timer, deadline] { stop_when_closed(timer, deadline); });
  }

  HttpSources http_sources(const Metrics& metrics) {
    HttpSources sources{directory, listener.port(), [this] { return ready && !stopping; }};
    if (metrics) sources.metrics = [this, metrics] { return metrics(stats); };
    return sources;
  }

  void deliver(std::vector<Output> outputs) {
    loop.post([this, shared = std::make_shared<std::vector<Output>>(std::move(outputs))] {
      for (Output& output : *shared) hub.take(output);
    });
  }

  void pass_on_rules(const std::string& name, const Reload& reload) {
    loop.post([this, name, reload] { hub.reload(name, reload); });
  }

  // Runs `task` on the network thread, and waits for the result that it promises.
  bool await(const std::function<void(std::function<void(bool)>)>& task) {
    const auto result = std::make_shared<std::promise<bool>>();
    std::future<bool> future = result->get_future();
    loop.post([task, result] { task([result](bool value) { result->set_value(value); }); });
    return future.get();
  }

  const Settings settings;
  const Log log;
  Stats stats;
  const Context context{settings, log, stats};
  std::atomic<bool> has_opened = false;
  std::atomic<bool> ready = false;
  std::atomic<bool> stopping = false;
  Directory directory;
  net::EventLoop loop;
  const int threads;
  std::shared_ptr<ClusterPlacement> member;
  std::shared_ptr<store::Archive> archive;
  std::unique_ptr<store::Writer> writer;
  WorldBuilder builder;
  Ticker ticker;
  Hub hub;
  net::Listener listener;
  HttpServer http;
  std::thread network;
};

Server::Server(Settings settings, const Workers& workers, Log log, Metrics metrics,
               std::shared_ptr<store::Archive> archive)
    : parts_(std::make_unique<Parts>(std::move(settings), workers, std::move(log), metrics,
                                     std::move(archive))) {}

Server::~Server() = default;

void Server::start(std::vector<LoadedWorld> worlds, std::vector<LoadedWorld> templates) {
  if (!parts_->member && worlds.size() > parts_->settings.max_worlds) {
    throw InputError(fmt::format("{} worlds are more than --max-worlds allows", worlds.size()));
  }
  std::vector<std::string> named;
  for (const LoadedWorld& world : worlds) named.push_back(world.name);
  std::move(templates.begin(), templates.end(), std::back_inserter(worlds));
  if (parts_->member) return join_cluster(std::move(worlds), named.size());
  add_templates(std::move(worlds));
  const std::vector<std::string> recorded =
      parts_->archive ? parts_->archive->worlds() : std::vector<std::string>();

  // Gives the cause of a failure.
  const auto begin = [this](const WorldOrder& order) {
    const auto result = std::make_shared<std::promise<std::string>>();
    start_world(order, [result](const WorldInfo*, const auto& error) { result->set_value(error); });
    return result->get_future();
  };
  for (const std::string& name : named) {
    const std::string error =
        begin({{name, name, 0, parts_->settings.stepped}, Opening::recover_or_create}).get();
    if (!error.empty()) throw InputError("cannot start world " + quote(name) + ": " + error);
  }
  std::map<std::string, std::future<std::string>> instances;
  for (const std::string& name : recorded) {
    if (std::ranges::count(named, name) == 0) instances[name] = begin({{name}, Opening::recover});
  }
  for (auto& [name, result] : instances) {
    const std::string error = result.get();
    if (error.empty()) continue;
    parts_->log.error(fmt::format("world {} is not recovered, and its recording is left alone: {}",
                                  quote(name), error));
  }
  open_doors(named.empty() ? "" : named.front());
  parts_->ready = true;
}

// The first `running` of them should run somewhere.
void Server::join_cluster(std::vector<LoadedWorld> all, std::size_t running) {
  const Settings& settings = parts_->settings;
  const std::string& advertised = settings.cluster.address;
  cluster::NodeRecord self{
      .address =
          cluster::address_of(advertised.empty() ? settings.address : advertised, port()).value(),
      .threads = static_cast<std::uint32_t>(parts_->threads)};
  std::vector<cluster::WorldRecord> worlds;
  for (const LoadedWorld& world : all) {
    self.templates.push_back(world.name);
    if (worlds.size() == running) continue;
    worlds.push_back(record_of({world.name, world.name, 0, settings.stepped}, world));
  }
  add_templates(std::move(all));
  // Other nodes send clients here as soon as one world runs.
  open_doors(worlds.empty() ? "" : worlds.front().name);
  parts_->member->join(std::move(self), std::move(worlds));
  parts_->ready = true;
}

void Server::start_replay(const std::shared_ptr<JournalPlayer>& playback, WorldInfo info) {
  info.epoch = static_cast<Epoch>(std::chrono::system_clock::now().time_since_epoch() /
                                  std::chrono::microseconds(1));
  const auto made = std::make_shared<NewWorld>();
  made->world =
      std::make_shared<RunningWorld>(parts_->context, playback->simulation(), info, playback);
  made->level = playback->simulation()->source().setup.level;
  made->first_tick = made->world->full_state();
  parts_->loop.post([this, made] { parts_->hub.start_replay(*made); });
  open_doors(info.name);
  parts_->ready = true;
}

bool Server::stop_worlds() { return parts_->stop_worlds(); }

bool Server::has_opened() const { return parts_->has_opened; }

void Server::add_templates(std::vector<LoadedWorld> templates) {
  check_templates(parts_->settings, templates);
  for (LoadedWorld& world : templates) {
    const auto source = std::make_shared<const LoadedWorld>(std::move(world));
    parts_->loop.post([&hub = parts_->hub, source] { hub.add_template(source); });
  }
}

void Server::open_doors(const std::string& first_world) {
  parts_->has_opened = parts_->await([&](const auto& finish) {
    parts_->hub.open_doors(first_world);
    finish(true);
  });
}

void Server::start_world(const WorldOrder& order, Hub::Started done) {
  parts_->loop.post([&hub = parts_->hub, order, done = std::move(done)] {
    if (const auto refused = hub.start_world(order, done)) done(nullptr, refused->message);
  });
}

void Server::reload() { parts_->builder.reload_all(); }

int Server::port() const { return parts_->listener.port(); }

int Server::http_port() const { return parts_->http.port(); }

const Stats& Server::stats() const { return parts_->stats; }

bool Server::inspect(const std::string& world, const std::function<void(const World&)>& visit) {
  // By way of the network thread, which orders it with the world's creation and destruction.
  return parts_->await([&](const auto& finish) {
    const WorldStream* channel = parts_->hub.find_world(world);
    if (channel == nullptr || channel->is_leaving) return finish(false);
    parts_->ticker.visit(channel->info.epoch, [&visit, finish](RunningWorld& running) {
      visit(running.world());
      finish(true);
    });
  });
}

}  // namespace mobmind::runtime
