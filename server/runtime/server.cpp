#include "runtime/server.h"

#include <fmt/core.h>

#include <future>

#include "core/limits.h"
#include "core/text.h"
#include "net/listener.h"
#include "runtime/http.h"
#include "runtime/session.h"

namespace mobmind::runtime {

namespace {

// How long a stopping server waits for its clients to take their Close.
constexpr std::chrono::seconds kFarewell{1};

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

void check_worlds(const Settings& settings, const std::vector<LoadedWorld>& worlds,
                  std::size_t running) {
  if (running > settings.max_worlds) {
    throw InputError(fmt::format("{} worlds are more than --max-worlds allows", running));
  }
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
  Parts(Settings given, const Workers& workers, Log given_log, const Metrics& metrics)
      : settings(std::move(given)),
        log(std::move(given_log)),
        foundry(context, workers, std::bind_front(&Parts::pass_on_rules, this)),
        ticker(
            context, workers,
            {std::bind_front(&Parts::deliver, this), std::bind_front(&Foundry::dispose, &foundry)}),
        hub(context, loop, ticker, foundry, directory),
        listener(loop, listener_options(settings, hub),
                 [this](net::Connection& peer) { return std::make_unique<Session>(hub, peer); }),
        http(settings, http_sources(metrics)),
        network([this] { loop.run(); }) {}

  ~Parts() {
    ready = false;
    ticker.stop();
    foundry.stop();
    net::Timer timer(loop);
    loop.post([&] {
      listener.stop_accepting();
      hub.close_all();
      stop_when_closed(timer, Clock::now() + kFarewell);
    });
    network.join();
  }

  void stop_when_closed(net::Timer& timer, Clock::time_point deadline) {
    if (listener.connection_count() == 0 || Clock::now() > deadline) return loop.stop();
    timer.after(std::chrono::milliseconds(5),
                [this, &timer, deadline] { stop_when_closed(timer, deadline); });
  }

  HttpSources http_sources(const Metrics& metrics) {
    HttpSources sources{directory, listener.port(), [this] { return ready.load(); }};
    if (metrics) sources.metrics = [this, metrics] { return metrics(stats); };
    return sources;
  }

  void deliver(std::vector<Output> outputs) {
    loop.post([this, shared = std::make_shared<std::vector<Output>>(std::move(outputs))] {
      for (Output& output : *shared) hub.take(output);
    });
  }

  void pass_on_rules(const std::string& name, const std::shared_ptr<const Rules>& rules) {
    loop.post([this, name, rules] { hub.reload(name, rules); });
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
  std::atomic<bool> ready = false;
  Directory directory;
  net::EventLoop loop;
  Foundry foundry;
  Ticker ticker;
  Hub hub;
  net::Listener listener;
  HttpServer http;
  std::thread network;
};

Server::Server(Settings settings, const Workers& workers, Log log, Metrics metrics)
    : parts_(std::make_unique<Parts>(std::move(settings), workers, std::move(log), metrics)) {}

Server::~Server() = default;

void Server::start(std::vector<LoadedWorld> worlds, std::vector<LoadedWorld> templates) {
  Hub& hub = parts_->hub;
  std::vector<std::string> running;
  for (const LoadedWorld& world : worlds) running.push_back(world.name);
  std::move(templates.begin(), templates.end(), std::back_inserter(worlds));
  check_worlds(parts_->settings, worlds, running.size());

  for (LoadedWorld& world : worlds) {
    const auto source = std::make_shared<const LoadedWorld>(std::move(world));
    parts_->loop.post([&hub, source] { hub.add_template(source); });
  }
  for (const std::string& name : running) {
    const request::CreateWorld wanted{name, name, 0, parts_->settings.stepped};
    const bool made = parts_->await([&hub, wanted](const auto& finish) {
      const auto done = [finish](const WorldInfo* info) { finish(info != nullptr); };
      if (hub.create_world(wanted, done)) finish(false);
    });
    if (!made) throw InputError("cannot start world " + quote(name));
  }
  parts_->ready = parts_->await([&](const auto& finish) {
    hub.open_doors(running.empty() ? "" : running.front());
    finish(true);
  });
}

void Server::reload() { parts_->foundry.reload_all(); }

int Server::port() const { return parts_->listener.port(); }

int Server::http_port() const { return parts_->http.port(); }

const Stats& Server::stats() const { return parts_->stats; }

bool Server::inspect(const std::string& world, const std::function<void(const World&)>& visit) {
  // By way of the network thread, which orders it with the world's creation and destruction.
  return parts_->await([&](const auto& finish) {
    const Channel* channel = parts_->hub.find_world(world);
    if (channel == nullptr) return finish(false);
    parts_->ticker.visit(channel->info.epoch, [&visit, finish](RunningWorld& running) {
      visit(running.world());
      finish(true);
    });
  });
}

}  // namespace mobmind::runtime
