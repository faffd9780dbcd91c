#pragma once

#include <deque>
#include <random>

#include "load/report.h"
#include "load/stream_checker.h"
#include "program.h"

namespace mobmind::sample {

// This is the report in the making, which all connections write to.
struct Tally {
  // What counts is what happens between the ramp and the end.
  bool is_measuring = false;
  bool is_over = false;
  Report report;

  struct ThisSecond {
    std::uint64_t events = 0;
    std::uint64_t bytes = 0;
    Samples tick_ms;
    Samples reaction_ms;
  } second;
};

// This checks and counts all that one client receives.
class Meter {
 public:
  // The resyncs of a slow reader are planned.
  Meter(Tally& tally, std::string name, bool is_slow_reader = false);

  // Call these from the client's callbacks of the same names.
  void on_message(const wire::ServerMessage& message, std::size_t bytes);
  // A planned error is one that the test itself brought about.
  void on_error(const Error& error, bool is_planned = false);

  std::uint64_t measured_bytes() const { return measured_bytes_; }

 private:
  Tally& tally_;
  std::string name_;
  StreamChecker checker_;
  bool is_slow_reader_;
  bool is_connected_ = false;
  bool has_had_snapshot_ = false;
  std::uint64_t measured_bytes_ = 0;
};

// These are the thin clients. They keep no replica, so that the tester stays lighter than the
// server.
class Audience {
 public:
  Audience(Loop& loop, Options options, const LoadFlags& flags, Tally& tally);

  // This adds one that follows this player.
  void add(EntityId player);
  // This pauses and wakes the slow readers, and raises the storms.
  void update(Clock::time_point now);
  // This writes each client's totals to the report, and closes it.
  void finish();

  std::size_t size() const { return observers_.size(); }
  std::size_t synced() const;

 private:
  struct Observer {
    Observer(Loop& loop, const Options& options, Tally& tally, std::string name, bool is_slow)
        : meter(tally, std::move(name), is_slow), client(loop, options) {}

    Meter meter;
    Client client;
    bool was_synced = false;
    bool is_being_cut = false;
    std::optional<Clock::time_point> cut_at;
  };

  void note_progress(Observer& observer);
  void raise_storm(Clock::time_point now);

  Loop& loop_;
  Options options_;
  const LoadFlags& flags_;
  Tally& tally_;
  std::mt19937_64 random_;
  // The slow readers come first.
  std::deque<Observer> observers_;
  bool are_slow_readers_paused_ = false;
  Clock::time_point next_slow_change_;
  std::optional<Clock::time_point> next_storm_;
};

}  // namespace mobmind::sample
