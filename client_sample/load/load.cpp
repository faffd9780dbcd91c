#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "load/audience.h"
#include "load/capacity.h"
#include "load/probes.h"
#include "party.h"

namespace mobmind::sample {

namespace {

constexpr Duration kSecond{1000};
constexpr Duration kLongestPoll{10};
constexpr std::uint32_t kLeastBudget = 2000;
// Without a terminal, each progress line stays, so there are fewer.
constexpr std::size_t kSecondsPerLoggedLine = 5;

void make_room_for(std::size_t connections) {
  constexpr std::size_t kSpare = 32;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur >= connections + kSpare) return;
  throw Failure(kBadInput, fmt::format("{} connections need more open files than the {} allowed; "
                                       "raise `ulimit -n`",
                                       connections, limit.rlim_cur));
}

void write_file(const std::string& name, const char* mode, std::string_view text) {
  std::FILE* file = std::fopen(name.c_str(), mode);
  const bool written =
      file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    throw Failure(kBadInput, fmt::format("cannot write {}: {}", name, std::strerror(errno)));
  }
}

// These are far from the ids that people choose, and from those of other testers in the same world.
PartyFlags with_unlikely_ids(PartyFlags flags) {
  constexpr EntityId kBlock = 100'000;
  if (flags.first_id == 0)
    flags.first_id = (1000 + std::random_device()() % 1'000'000) * kBlock + 1;
  return flags;
}

std::size_t probes_of(const LoadFlags& flags) {
  return flags.probes.value_or(std::clamp<std::size_t>(flags.party.players / 10, 4, 20));
}

class LoadTest {
 public:
  LoadTest(const ServerFlags& server, const LoadFlags& flags);
  Report run();

 private:
  void note_message(const wire::ServerMessage& message);
  void drive();
  void ramp_up(Clock::time_point now);
  void end_second(Clock::time_point now);
  void show_progress(const Second& second) const;
  void finish();

  const ServerFlags& server_;
  const LoadFlags& flags_;
  Loop loop_;
  Tally tally_;
  Report& report_ = tally_.report;
  Meter host_meter_{tally_, "host"};
  MainConnection host_;
  Party party_;
  // This is made once the world's name is known, so that every client joins the same one.
  std::optional<Audience> audience_;
  std::optional<Probes> probes_;

  Clock::time_point start_;
  Clock::time_point second_start_;
  Clock::time_point measuring_start_;
  std::optional<Clock::time_point> last_batch_at_;
  std::clock_t processor_start_ = 0;
  bool is_terminal_ = isatty(STDERR_FILENO) == 1;
};

LoadTest::LoadTest(const ServerFlags& server, const LoadFlags& flags)
    : server_(server),
      flags_(flags),
      host_(loop_, Party::host_options(options_of(server, "load"))),
      party_(host_.client(), with_unlikely_ids(flags.party)) {
  report_.players = flags.party.players;
  report_.clients = flags.clients;
  report_.probes = probes_of(flags);
  report_.ramp_seconds = flags.ramp_seconds.value_or(1 + static_cast<double>(flags.clients) / 250);
  host_.client().on_message = [this](const wire::ServerMessage& message, std::size_t bytes) {
    host_meter_.on_message(message, bytes);
    note_message(message);
  };
}

void LoadTest::note_message(const wire::ServerMessage& message) {
  const auto* welcome = message.body_as_Welcome();
  if (welcome != nullptr && welcome->world() != nullptr && !audience_) {
    report_.server = text_of(welcome->server());
    report_.mobs = welcome->world()->mobs();
  }
  const auto* batch = message.body_as_Batch();
  if (batch == nullptr) return;
  const Clock::time_point now = Clock::now();
  const auto previous = std::exchange(last_batch_at_, now);
  tally_.second.tick_ms.add(batch->tick_micros() / 1000.0);
  if (!tally_.is_measuring) return;
  report_.tick_ms.add(batch->tick_micros() / 1000.0);
  if (previous) report_.tick_interval_ms.add(to_seconds(now - *previous) * 1000);
  report_.overload = std::max<int>(report_.overload, batch->overload());
}

Report LoadTest::run() {
  host_.wait_for_welcome(server_.connect_seconds);
  host_.on_error = [this](const Error& error) { host_meter_.on_error(error); };
  host_.wait_for_snapshot();
  Options options = options_of(server_, "load");
  options.world = report_.world = host_.client().world();
  report_.tick_rate = host_.client().tick_rate();
  audience_.emplace(loop_, options, flags_, tally_);
  probes_.emplace(loop_, options, host_.client(), party_, tally_, flags_.probe_timeout_seconds);
  party_.choose_ids();
  for (std::size_t i = 0; i < report_.probes; ++i) probes_->add(party_.id_of(report_.players + i));
  try {
    drive();
  } catch (const Failure& failure) {
    // What was measured up to here is still worth having.
    report_.failures.emplace_back(failure.what());
  }
  finish();
  judge(report_, flags_);
  return report_;
}

void LoadTest::drive() {
  start_ = second_start_ = Clock::now();
  tally_.second = {};
  for (auto now = start_; !is_interrupted(); now = Clock::now()) {
    if (now - second_start_ >= kSecond) end_second(now);
    if (!tally_.is_measuring) ramp_up(now);
    if (tally_.is_measuring && now - measuring_start_ >= from_seconds(flags_.seconds)) return;
    const Clock::time_point next_step = probes_->update(now);
    const std::optional<Clock::duration> lateness = party_.update(now);
    if (lateness && tally_.is_measuring) report_.tester_lag_ms.add(to_seconds(*lateness) * 1000);
    audience_->update(now);
    const auto wake =
        std::min<Clock::time_point>({next_step, party_.next_update(), now + kLongestPoll});
    loop_.poll(wake - Clock::now());
    host_.check();
  }
  report_.failures.emplace_back("the run was interrupted");
}

void LoadTest::ramp_up(Clock::time_point now) {
  const double elapsed = to_seconds(now - start_);
  const double share = elapsed >= report_.ramp_seconds ? 1 : elapsed / report_.ramp_seconds;
  const auto part_of = [share](std::size_t all) {
    return static_cast<std::size_t>(std::ceil(share * static_cast<double>(all)));
  };
  party_.grow_to(part_of(report_.players));
  // Players get their clients in the order in which they join.
  while (audience_->size() < part_of(report_.clients)) {
    audience_->add(party_.id_of(audience_->size() * report_.players / report_.clients));
  }
  if (share < 1) return;
  tally_.is_measuring = true;
  measuring_start_ = now;
  processor_start_ = std::clock();
}

void LoadTest::end_second(Clock::time_point now) {
  const double length = to_seconds(now - std::exchange(second_start_, now));
  const Tally::ThisSecond past = std::exchange(tally_.second, {});
  report_.timeline.push_back({.time = to_seconds(now - start_),
                              .players = party_.walking(),
                              .clients = audience_->synced(),
                              .events_per_second = static_cast<double>(past.events) / length,
                              .bytes_per_second = static_cast<double>(past.bytes) / length,
                              .tick_p50_ms = past.tick_ms.percentile(50),
                              .tick_max_ms = past.tick_ms.percentile(100),
                              .reaction_p50_ms = past.reaction_ms.percentile(50),
                              .reaction_max_ms = past.reaction_ms.percentile(100)});
  if (!flags_.quiet && (is_terminal_ || report_.timeline.size() % kSecondsPerLoggedLine == 1)) {
    show_progress(report_.timeline.back());
  }
}

// It fits in 80 columns, since a line that wraps cannot be overwritten.
void LoadTest::show_progress(const Second& second) const {
  const std::string line =
      fmt::format("{}{:.0f}/{:.0f}s  {} clients  {}k events/s  tick {}ms  reaction {}ms  faults {}",
                  tally_.is_measuring ? "" : "ramp ",
                  tally_.is_measuring ? to_seconds(second_start_ - measuring_start_) : second.time,
                  tally_.is_measuring ? flags_.seconds : report_.ramp_seconds, second.clients,
                  rounded(second.events_per_second / 1000), rounded(second.tick_max_ms),
                  rounded(second.reaction_max_ms), report_.violations + report_.disconnects);
  is_terminal_ ? fmt::print(stderr, "\r{:.79}\x1b[K", line) : fmt::print(stderr, "{}\n", line);
}

void LoadTest::finish() {
  const Clock::time_point now = Clock::now();
  if (is_terminal_ && !flags_.quiet) fmt::print(stderr, "\r\x1b[K");
  if (tally_.is_measuring) {
    report_.seconds = to_seconds(now - measuring_start_);
    report_.tester_cores =
        static_cast<double>(std::clock() - processor_start_) / CLOCKS_PER_SEC / report_.seconds;
    if (party_.walking() < report_.players) {
      report_.failures.push_back(
          fmt::format("only {} of {} players joined", party_.walking(), report_.players));
    }
  }
  probes_->finish(now);
  tally_.is_measuring = false;
  tally_.is_over = true;
  const Party::Counts& counts = party_.counts();
  report_.paths = counts.paths;
  report_.blows = counts.blows;
  report_.kills = counts.kills;
  report_.refusals = counts.refusals;
  audience_->finish();
  party_.leave(loop_);
}

// A server that one run has overloaded needs a while to recover, which the next must not be blamed
// for. One that does not recover fails the next run by itself.
void wait_for_calm(const ServerFlags& server) {
  constexpr std::chrono::minutes kPatience{2};
  constexpr std::uint32_t kCalmSeconds = 3;
  Options options = options_of(server, "load");
  options.subscription = Subscription::none();
  Loop loop;
  Client client(loop, options);
  std::uint32_t calm_ticks = 0;
  client.on_tick = [&](const wire::Batch& batch) {
    calm_ticks = batch.overload() == 0 ? calm_ticks + 1 : 0;
  };
  loop.poll_until(
      [&] {
        return calm_ticks >= kCalmSeconds * client.tick_rate() || client.is_stopped() ||
               is_interrupted();
      },
      kPatience);
}

Report run_once(const ServerFlags& server, const LoadFlags& flags) {
  make_room_for(flags.clients + probes_of(flags) + 1);
  return LoadTest(server, flags).run();
}

Report search(const ServerFlags& server, const LoadFlags& first) {
  bool has_run = false;
  return find_capacity(first, [&](const LoadFlags& flags) -> std::optional<Report> {
    if (has_run) wait_for_calm(server);
    if (!flags.quiet)
      fmt::print(stderr, "Trying {} players and {} clients\n", flags.party.players, flags.clients);
    try {
      Report report = run_once(server, flags);
      has_run = true;
      if (!is_interrupted()) return report;
    } catch (const Failure& failure) {
      // The runs so far are still worth having.
      if (!has_run) throw;
      fmt::print(stderr, "error: {}\n", failure.what());
    }
    return std::nullopt;
  });
}

}  // namespace

ExitCode load(const ServerFlags& server, const LoadFlags& flags) {
  if (flags.slow_readers > flags.clients) {
    throw Failure(kBadInput, "--slow-readers cannot be more than --clients");
  }
  if (flags.budget != 0 && flags.budget < kLeastBudget) {
    throw Failure(kBadInput, fmt::format("--budget must be 0, or at least {}", kLeastBudget));
  }
  // It is better to learn now than after ten minutes that it cannot be written.
  if (!flags.html_file.empty()) write_file(flags.html_file, "a", "");
  catch_interrupts();
  const Report report = flags.find_capacity ? search(server, flags) : run_once(server, flags);
  fmt::print("{}", flags.json ? json_of(report) : table_of(report));
  if (std::fflush(stdout) != 0) throw Failure(kFailedCheck, "cannot write to standard output");
  if (!flags.html_file.empty()) write_file(flags.html_file, "w", html_of(report));
  for (const std::string& failure : report.failures) {
    if (flags.json) fmt::print(stderr, "FAILED: {}\n", failure);
  }
  return report.failures.empty() ? kSuccess : kFailedCheck;
}

}  // namespace mobmind::sample
