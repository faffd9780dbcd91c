#pragma once

// These are the figures that /metrics shows, over all worlds. docs/serving.md describes each.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "cluster/stats.h"
#include "runtime/wire/messages.h"
#include "sim/api/world.h"
#include "store/limits.h"

namespace mobmind::runtime {

// Any thread may write or read these.
using Count = std::atomic<std::uint64_t>;
using Seconds = std::atomic<double>;

template <NamedEnum Label, class Value = Count>
struct ByName {
  std::array<Value, kValueNames<Label>.size()> values{};
  Value& operator[](Label label) { return values[static_cast<std::size_t>(label)]; }
  const Value& operator[](Label label) const { return values[static_cast<std::size_t>(label)]; }
};

struct Histogram {
  static constexpr std::array kBounds{0.0005, 0.001, 0.002, 0.005, 0.01, 0.02,
                                      0.035,  0.05,  0.1,   0.25,  1.0};
  // The last is for what exceeds every bound.
  std::array<Count, kBounds.size() + 1> counts{};
  Seconds sum{0};

  void observe(double seconds) {
    ++counts[std::lower_bound(kBounds.begin(), kBounds.end(), seconds) - kBounds.begin()];
    sum += seconds;
  }
};

// It holds why each template's latest reload failed, for the inspector to show.
class ReloadErrors {
 public:
  // An empty error means that the reload has worked.
  void set(const std::string& template_name, std::string error) {
    const std::lock_guard lock(mutex_);
    errors_[template_name] = std::move(error);
  }

  std::string of(const std::string& template_name) const {
    const std::lock_guard lock(mutex_);
    const auto found = errors_.find(template_name);
    return found == errors_.end() ? "" : found->second;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> errors_;
};

struct Stats {
  Histogram tick_seconds;
  Histogram replication_seconds;
  ByName<Phase, Seconds> phase_seconds;
  Count ticks{0};
  Count skipped_ticks{0};
  Count overload{0};

  Count worlds{0};
  Count players{0};
  ByName<Rate> mobs;
  Count thinks{0};
  Count rays{0};
  Count paths{0};
  Count path_backlog{0};
  Count events{0};

  Count queued_commands{0};
  Count queued_queries{0};
  Count queued_frames{0};
  Count queued_bytes{0};
  Count longest_queue_bytes{0};
  Count history_bytes{0};

  ByName<Role> clients;
  ByName<WireRefusal> commands;
  Count requests{0};
  Count sent_bytes{0};
  Count sent_events{0};
  Count batches_without_cues{0};
  Count thinned_batches{0};
  Count shed_queues{0};
  Count resumes{0};
  Count refused_resumes{0};
  ByName<replication::ResyncCause> resyncs;
  ByName<CloseReason> disconnects;
  // They ended without a Close from either side.
  Count lost_connections{0};
  Count reloads{0};
  Count failed_reloads{0};
  ReloadErrors reload_errors;

  store::Counters recording;
  Count failed_worlds{0};
  Count recoveries{0};
  Count inexact_recoveries{0};

  Count outcomes{0};
  Count waiting_outcomes{0};
  Count dropped_outcomes{0};

  Count moved_mobs{0};
  Count refused_moves{0};
  cluster::NodeStats cluster;
};

// This is what every part of a server is given.
struct Settings;
struct Log;
struct Context {
  const Settings& settings;
  const Log& log;
  Stats& stats;
};

}  // namespace mobmind::runtime
