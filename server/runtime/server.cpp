#include "runtime/server.h"

#include <fmt/core.h>

#include <future>

#include "net/listener.h"
#include "runtime/clients/session.h"
#include "runtime/http/http_server.h"
#include "runtime/tick/journal_player.h"

namespace mobmind::runtime {

namespace {

// This is how long a stopping server waits for its clients to take their Close.
constexpr std::chrono::seconds kFarewell{1};
// This is how many seconds it goes on trying an archive that fails.
constexpr double kStopPatience = 2;

net::ListenerOptions listener_options(NetworkContext& context, int workers) {
  const Settings& settings = context.settings;
  net::ListenerOptions options;
  options.address = settings.address;
  options.port = static_cast<std::uint16_t>(settings.port);
  options.tls_certificate_file = settings.tls_certificate_file;
  options.tls_key_file = settings.tls_key_file;
  options.allowed_origins = settings.allowed_origins;
  options.max_connections = settings.max_connections;
  options.io_threads = settings.io_threads != 0 ? settings.io_threads : workers / 2;
  options.max_frame_bytes = settings.max_observer_frame_bytes;
  options.handshake_timeout = milliseconds_of(settings.handshake_timeout);
  options.send_buffer_bytes = settings.send_buffer_bytes;
  options.on_refused = [&context](std::string_view peer, std::string_view why) {
    context.log_sparingly(fmt::format("refused {}: {}", peer.empty() ? "a connection" : peer, why));
  };
  return options;
}

}  // namespace

struct Server::Parts {
  Parts(Settings given, const Workers& workers, Log given_log, const Metrics& metrics,
        std::shared_ptr<store::Archive> archive)
      : settings(std::move(given)),
        log(std::move(given_log)),
        threads(workers.threads()),
        placement(settings.cluster.is_on()
                      ? make_cluster_placement(context, worlds, directory, transfers)
                      : make_local_placement(context, worlds, directory, std::move(archive))),
        writer(placement->archive() != nullptr
                   ? std::make_unique<store::Writer>(*placement->archive(), settings.recording,
                                                     stats.recording, log.info, log.error)
                   : nullptr),
        builder(context, workers, placement->archive(),
                std::bind_front(&Parts::pass_on_rules, this)),
        ticker(context, workers,
               {std::bind_front(&Parts::deliver, this),
                std::bind_front(&WorldBuilder::dispose, &builder),
                std::bind_front(&Placement::may_tick, placement.get())}),
        http(settings, http_sources(metrics)),
        network([this] {
          worlds.erase = [this](const Caller& caller, const WorldInfo& world) {
            placement->destroy_world(caller, world.name, world.epoch);
          };
          loop.run();
        }) {}

  ~Parts() {
    stop_worlds();
    ticker.stop();
    builder.stop();
    if (writer) writer->stop();
    net::Timer timer(loop);
    loop.post([&] {
      listener.stop_accepting();
      worlds.is_open = false;
      sessions.close_all();
      stop_when_closed(timer, Clock::now() + kFarewell);
    });
    network.join();
  }

  bool stop_worlds() {
    if (stopping.exchange(true) || !writer) return true;
    const bool has_drained = !has_opened || placement->drain();
    const bool has_stored =
        await([this](const auto& finish) { worlds.stop_all_worlds(kStopPatience, finish); });
    placement->leave();
    return has_drained && has_stored;
  }

  void stop_when_closed(net::Timer& timer, Clock::time_point deadline) {
    if (listener.connection_count() == 0 || Clock::now() > deadline) return loop.stop();
    timer.after(std::chrono::milliseconds(5),
                [this, &timer, deadline] { stop_when_closed(timer, deadline); });
  }

  HttpSources http_sources(const Metrics& metrics) {
    HttpSources sources{access, directory, stats.reload_errors,
                        settings.public_port != 0 ? settings.public_port : listener.port(),
                        [this] { return ready && !stopping; }};
    if (metrics) sources.metrics = [this, metrics] { return metrics(stats); };
    return sources;
  }

  TransferRouter::Hooks transfer_hooks() {
    return {
        [this](Epoch to, store::MoveStep step) { ticker.push(to, {input_of(std::move(step))}); },
        [this](SessionId to, Reply reply) {
          send_reply({to, std::move(reply)});
        },
        std::bind_front(&Placement::is_missing, placement.get()),
        std::bind_front(&Placement::send, placement.get())};
  }

  std::unique_ptr<net::ConnectionHandler> accept(net::Connection& peer) {
    return std::make_unique<Session>(services, peer);
  }

  void send_reply(AddressedReply reply) {
    if (requests.take_reply(reply)) return;
    if (Client* session = sessions.find(reply.session)) session->send_reply(std::move(reply));
  }

  void deliver(std::vector<Output> outputs) {
    loop.post([this, shared = std::make_shared<std::vector<Output>>(std::move(outputs))] {
      for (Output& output : *shared) worlds.take(output);
    });
  }

  void pass_on_rules(std::vector<Reread> rereads) {
    loop.post([this, rereads = std::move(rereads)] { worlds.take_rereads(rereads, {}); });
  }

  // It runs `task` on the network thread, and waits for the result that it promises.
  bool await(const std::function<void(std::function<void(bool)>)>& task) {
    const auto result = std::make_shared<std::promise<bool>>();
    std::future<bool> future = result->get_future();
    loop.post([task, result] { task([result](bool value) { result->set_value(value); }); });
    return future.get();
  }

  const Settings settings;
  const Log log;
  Stats stats;
  std::atomic<bool> has_opened = false;
  std::atomic<bool> ready = false;
  std::atomic<bool> stopping = false;
  Access access{settings};
  Directory directory;
  net::EventLoop loop;
  const int threads;
  NetworkContext context{
      {settings, log, stats}, loop, ticker, std::bind_front(&Parts::send_reply, this)};
  std::unique_ptr<Placement> placement;
  std::unique_ptr<store::Writer> writer;
  WorldBuilder builder;
  Ticker ticker;
  TransferRouter transfers{stats, loop, transfer_hooks()};
  WorldRegistry worlds{context, builder, directory, transfers, writer.get()};
  RequestRouter requests{context, worlds, *placement, transfers};
  SessionRegistry sessions{context};
  const Services services{context, access, sessions, worlds, *placement, requests};
  net::Listener listener{loop, listener_options(context, threads),
                         std::bind_front(&Parts::accept, this)};
  HttpServer http;
  std::thread network;
};

Server::Server(Settings settings, const Workers& workers, Log log, Metrics metrics,
               std::shared_ptr<store::Archive> archive)
    : parts_(std::make_unique<Parts>(std::move(settings), workers, std::move(log), metrics,
                                     std::move(archive))) {}

Server::~Server() = default;

void Server::start(std::vector<LoadedWorld> worlds, std::vector<LoadedWorld> templates,
                   std::shared_ptr<WorldLoader> loader) {
  parts_->builder.use_loader(std::move(loader));
  const std::string first = worlds.empty() ? "" : worlds.front().name;
  Placement::Startup startup{
      .running = worlds.size(), .port = port(), .threads = parts_->threads, .open = [&] {
        open_doors(first);
      }};
  std::move(templates.begin(), templates.end(), std::back_inserter(worlds));
  std::set<std::string> names;
  for (const LoadedWorld& world : worlds) {
    check_template(parts_->settings, world, !names.insert(world.name).second);
  }
  for (LoadedWorld& world : worlds) {
    const auto source = std::make_shared<const LoadedWorld>(std::move(world));
    startup.templates.push_back(source);
    parts_->loop.post([&registry = parts_->worlds, source] { registry.add_template(source); });
  }
  parts_->placement->start(startup);
  parts_->ready = true;
}

void Server::start_replay(const std::shared_ptr<JournalPlayer>& playback, WorldInfo info) {
  info.epoch = cluster::epoch_after(0);
  const auto made = std::make_shared<NewWorld>();
  made->world =
      std::make_shared<RunningWorld>(parts_->context, playback->simulation(), info, playback);
  made->level = playback->simulation()->source().setup.level;
  made->first_tick = made->world->full_state();
  parts_->loop.post([this, made] { parts_->worlds.start_replay(*made); });
  open_doors(info.name);
  parts_->ready = true;
}

bool Server::stop_worlds() { return parts_->stop_worlds(); }

bool Server::has_opened() const { return parts_->has_opened; }

void Server::open_doors(const std::string& first_world) {
  parts_->has_opened = parts_->await([&](const auto& finish) {
    parts_->worlds.first_world = first_world;
    parts_->worlds.is_open = true;
    finish(true);
  });
}

void Server::reload() {
  parts_->loop.post([this] { parts_->worlds.reload({}); });
}

void Server::set_secrets(std::string first, std::string second) {
  parts_->access.set_secrets(std::move(first), std::move(second));
}

void Server::reload_tls() {
  parts_->listener.reload_tls();
  parts_->http.reload_tls();
}

int Server::port() const { return parts_->listener.port(); }

int Server::http_port() const { return parts_->http.port(); }

const Stats& Server::stats() const { return parts_->stats; }

bool Server::inspect(const std::string& world, const std::function<void(const World&)>& visit) {
  // It goes by way of the network thread, which orders it with the world's creation and
  // destruction.
  return parts_->await([&](const auto& finish) {
    const WorldStream* stream = parts_->worlds.find_world(world);
    if (stream == nullptr || stream->is_leaving) return finish(false);
    parts_->ticker.visit(stream->info.epoch, [&visit, finish](RunningWorld& running) {
      try {
        visit(running.world());
      } catch (const std::exception&) {
        finish(false);
        throw;
      }
      finish(true);
    });
  });
}

}  // namespace mobmind::runtime
