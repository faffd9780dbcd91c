#pragma once

// This is the clock's arithmetic. The caller supplies the time.

#include <algorithm>

#include "runtime/settings.h"
#include "sim/api/commands.h"

namespace mobmind::runtime {

// Worlds of one rate fall due at the same moments, so that threads wake once for all of them.
inline Clock::time_point first_due(Clock::time_point now, Clock::duration period) {
  return Clock::time_point((now.time_since_epoch() / period + 1) * period);
}

// It moves `due` on from a tick that has just run, and returns how many ticks that skips. One late
// tick is made up for; time lost beyond it is given up, so a slow server never races to catch up.
inline std::uint64_t advance_due(Clock::time_point& due, Clock::time_point now,
                                 Clock::duration period) {
  due += period;
  const auto skipped = now > due ? (now - due) / period : 0;
  due += skipped * period;
  return static_cast<std::uint64_t>(skipped);
}

// This chooses the overload level. It rises after a second at the limit and falls only after five
// seconds well below it, so that it does not swing.
class OverloadControl {
 public:
  std::uint32_t level() const { return level_; }
  // This is the share of the latest window that went on ticks.
  double load() const { return load_; }

  // `backlog` is whether replication is falling behind. It returns whether the level changed.
  bool observe(Clock::time_point now, Clock::duration busy, bool backlog) {
    if (window_start_ == Clock::time_point()) window_start_ = now - busy;
    busy_ += busy;
    backlog_ = backlog_ || backlog;
    if (now - window_start_ < kWindow) return false;
    load_ = seconds_of(busy_) / seconds_of(now - window_start_);
    hard_windows_ = load_ > kHighLoad || backlog_ ? hard_windows_ + 1 : 0;
    easy_windows_ = load_ < kLowLoad && !backlog_ ? easy_windows_ + 1 : 0;
    window_start_ = now;
    busy_ = {};
    backlog_ = false;

    const std::uint32_t before = level_;
    if (hard_windows_ >= kWindowsToRise) level_ = std::min(level_ + 1, command::kMaxOverload);
    if (easy_windows_ >= kWindowsToFall && level_ > 0) --level_;
    if (level_ != before) hard_windows_ = easy_windows_ = 0;
    return level_ != before;
  }

 private:
  static constexpr std::chrono::milliseconds kWindow{500};
  static constexpr double kHighLoad = 0.9;
  static constexpr double kLowLoad = 0.5;
  static constexpr std::uint64_t kWindowsToRise = 2;
  static constexpr std::uint64_t kWindowsToFall = 10;

  std::uint32_t level_ = 0;
  double load_ = 0;
  Clock::time_point window_start_;
  Clock::duration busy_{};
  bool backlog_ = false;
  std::uint64_t hard_windows_ = 0;
  std::uint64_t easy_windows_ = 0;
};

// The bucket holds one second's worth, and may be overdrawn.
class TokenBucket {
 public:
  explicit TokenBucket(double per_second) : per_second_(per_second) {}

  void spend(double amount, Clock::time_point now) {
    paid_until_ = std::max(paid_until_, now - std::chrono::seconds(1));
    paid_until_ += duration_of(amount / per_second_);
  }
  bool is_overdrawn(Clock::time_point now) const { return paid_until_ > now; }
  Clock::time_point paid_until() const { return paid_until_; }

 private:
  double per_second_;
  Clock::time_point paid_until_;
};

}  // namespace mobmind::runtime
