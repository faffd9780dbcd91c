#include "app/serve.h"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <future>
#include <optional>

#include "app/agones.h"
#include "app/credentials.h"
#include "app/log.h"
#include "app/metrics.h"
#include "net/listener.h"
#include "runtime/server.h"
#include "store/folder.h"

namespace mobmind::app {

namespace {

using namespace std::chrono_literals;

// A long replay for the inspector would otherwise hold the stop up.
constexpr auto kLongestStop = 5s;
// A disk that hangs would otherwise hold up the last checkpoints for ever.
constexpr auto kLongestSave = 25s;

// Left to itself, glibc learns to put large blocks on its heaps, where frames and history that come
// and go leave ever more holes.
void keep_large_blocks_off_the_heap() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
#endif
}

// It is made before any thread, so that they all inherit the mask and only wait() sees a signal.
class Signals {
 public:
  Signals() {
    std::signal(SIGPIPE, SIG_IGN);
    // A limit on the size of files then acts as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&set_);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&set_, number);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
  }

  // It returns -1 if none came in time.
  int wait(std::chrono::nanoseconds most) const {
    const timespec time{most / 1s, (most % 1s).count()};
    return sigtimedwait(&set_, nullptr, &time);
  }

  static bool means_stop(int number) { return number == SIGINT || number == SIGTERM; }

 private:
  sigset_t set_{};
};

[[noreturn]] void exit_at_once(int code = kSuccess) {
  std::fflush(nullptr);
  std::_Exit(code);
}

std::vector<LoadedWorld> load_all(WorldLoader& loader, const std::vector<std::string>& files) {
  std::vector<LoadedWorld> worlds;
  for (const std::string& file : files) log_warnings(worlds.emplace_back(loader.load(file)));
  return worlds;
}

void print_addresses(const runtime::Settings& settings, const runtime::Server& server) {
  const bool is_ipv6 = settings.address.find(':') != std::string::npos;
  const std::string host = is_ipv6 ? "[" + settings.address + "]" : settings.address;
  fmt::print("listening on {}:{}\ninspector at {}://{}:{}/\n", host, server.port(),
             settings.tls_certificate_file.empty() ? "http" : "https", host, server.http_port());
  std::fflush(stdout);
}

// A host from --advertise stays, since a certificate can name it where it cannot name an address.
void advertise_agones_port(const Agones& agones, runtime::Settings& settings) {
  cluster::Settings& cluster = settings.cluster;
  if (cluster.agones_port.empty()) return;
  const Agones::Address outside = agones.address_of_port(cluster.agones_port);
  settings.public_port = outside.port;
  const std::optional<std::string> address =
      cluster::address_of(cluster.address.empty() ? outside.host : cluster.address, outside.port);
  if (!address) throw InputError("--agones-port: the GameServer's address is not a host");
  cluster.address = *address;
  log_info("Agones leads clients here from " + cluster.address);
}

int stop(std::optional<runtime::Server>& server, const runtime::Settings& settings,
         const std::future<void>& loading, Agones& agones) {
  log_info("stopping");
  std::future<bool> saving = std::async(std::launch::async, [&] { return server->stop_worlds(); });
  const double draining = settings.cluster.is_on() ? settings.cluster.drain_seconds : 0;
  const std::future_status saved = saving.wait_for(kLongestSave + duration_of(draining));
  // This comes only now, since Agones answers it by ending the pod.
  agones.shut_down();
  if (saved != std::future_status::ready) {
    log_error("stopping without every last checkpoint, since they take too long");
    exit_at_once(kFailedCheck);
  }
  const int code = saving.get() ? kSuccess : kFailedCheck;
  const std::future<void> stopping = std::async(std::launch::async, [&] {
    if (loading.valid()) loading.wait();
    server.reset();
  });
  if (stopping.wait_for(kLongestStop) != std::future_status::ready) exit_at_once(code);
  return code;
}

int serve(const ServeFlags& flags) {
  return run_server(flags, [&](runtime::Server& server, const Workers& workers) {
    const auto loader = std::make_shared<WorldLoader>(workers, flags.load.load_options());
    std::vector<LoadedWorld> worlds = load_all(*loader, flags.worlds);
    server.start(std::move(worlds), load_all(*loader, runtime::template_files(flags.templates)),
                 loader);
  });
}

}  // namespace

int run_server(const ServeFlags& flags,
               const std::function<void(runtime::Server&, const Workers&)>& start) {
  Credentials credentials(flags);
  runtime::Settings settings = flags.settings();
  keep_large_blocks_off_the_heap();
  const Signals signals;
  Agones agones;
  advertise_agones_port(agones, settings);
  const Workers workers(flags.load.threads);
  std::optional<runtime::Server> server;
  server.emplace(settings, workers, runtime::Log{log_info, log_warning, log_error}, metrics_text,
                 flags.data.empty() ? nullptr : store::open_folder(flags.data));
  if (settings.secret.empty() && !net::is_loopback(settings.address)) {
    log_warning("there is no secret: anyone who can reach this server can command its worlds");
  }
  log_info(
      fmt::format("loading; ports {} and {} (HTTP) are open", server->port(), server->http_port()));

  std::future<void> loading = std::async(std::launch::async, [&] { start(*server, workers); });
  while (loading.wait_for(10ms) != std::future_status::ready) {
    if (!Signals::means_stop(signals.wait(0s))) continue;
    if (server->has_opened()) return stop(server, settings, loading, agones);
    // A bake cannot be interrupted, and no client has been let in.
    log_info("stopped while loading");
    agones.shut_down();
    exit_at_once();
  }
  loading.get();
  print_addresses(settings, *server);
  agones.ready();

  for (int number = 0; !Signals::means_stop(number); number = signals.wait(1s)) {
    if (number == SIGHUP || settings.watch_files) credentials.refresh(*server, settings);
    if (number == SIGHUP) server->reload();
  }
  return stop(server, settings, loading, agones);
}

Subcommand serve_subcommand() {
  const auto flags = std::make_shared<ServeFlags>();
  return {"serve", "Run worlds in real time and serve them to hosts and observers",
          flags->options(), [flags] { return serve(*flags); }};
}

}  // namespace mobmind::app
