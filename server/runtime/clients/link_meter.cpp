#include "runtime/clients/link_meter.h"

#include <algorithm>
#include <utility>

namespace mobmind::runtime {

namespace {

// These are the seconds between pings. A heavy stream builds up a lag sooner.
constexpr double kCalmInterval = 0.5;
constexpr double kLimitedInterval = 0.2;
constexpr double kHeavyInterval = 0.1;
constexpr std::uint64_t kHeavyBytes = std::uint64_t{16} * 1024;

// These are lags in seconds. Above kCongestedLag the link is full, so its throughput is its
// capacity.
constexpr double kClearLag = 0.1;
constexpr double kCongestedLag = 0.25;
constexpr double kStoppedLag = 0.8;
constexpr double kLongestRoundTrip = 1;

constexpr double kThroughputSeconds = 1;
// The capacity is tried this much higher after each prompt pong, until it is forgotten.
constexpr double kGrowth = 1.08;
constexpr double kForgetSeconds = 15;

}  // namespace

std::optional<std::uint64_t> LinkMeter::note_sending(std::size_t bytes, Clock::time_point now) {
  const std::uint64_t place = std::exchange(sent_, sent_ + bytes);
  double interval = capacity_ == replication::kUnlimited ? kCalmInterval : kLimitedInterval;
  if (place - last_ping_.bytes >= kHeavyBytes) interval = kHeavyInterval;
  if (last_ping_.bytes != 0 && seconds_of(now - last_ping_.time) < interval) return std::nullopt;
  last_ping_ = pings_.emplace_back(Mark{place, now});
  return place;
}

bool LinkMeter::note_pong(std::uint64_t value, Clock::time_point now) {
  const auto ping = std::ranges::find(pings_, value, &Mark::bytes);
  if (ping == pings_.end()) return false;
  const double seconds = seconds_of(now - ping->time);
  pings_.erase(pings_.begin(), ping + 1);
  round_trip_ = std::min(seconds, round_trip_.value_or(kLongestRoundTrip));
  while (pongs_.size() > 1 && seconds_of(now - pongs_[1].time) > kThroughputSeconds) {
    pongs_.pop_front();
  }
  // A short queue that stands means that the link is full, so its capacity is still worth knowing.
  if (seconds - *round_trip_ >= kClearLag) congested_at_ = now;
  if (seconds - *round_trip_ > kCongestedLag && !pongs_.empty() && now > pongs_.front().time) {
    const double throughput =
        static_cast<double>(value - pongs_.front().bytes) / seconds_of(now - pongs_.front().time);
    capacity_ = std::max<double>(throughput, replication::kLeastBudget);
  } else if (seconds_of(now - congested_at_) > kForgetSeconds) {
    capacity_ = replication::kUnlimited;
  } else if (seconds - *round_trip_ < kClearLag) {
    capacity_ *= kGrowth;
  }
  pongs_.push_back({value, now});
  return true;
}

double LinkMeter::lag(Clock::time_point now) const {
  if (pings_.empty()) return 0;
  return std::max(0.0,
                  seconds_of(now - pings_.front().time) - round_trip_.value_or(kLongestRoundTrip));
}

// It stays below the capacity while there is a lag, so that the queue drains.
double LinkMeter::rate(Clock::time_point now) const {
  const double behind = lag(now);
  constexpr double kLeast = replication::kLeastBudget;
  if (capacity_ == replication::kUnlimited) return behind < 2 * kCongestedLag ? capacity_ : kLeast;
  return std::max(capacity_ * (1 - behind / kStoppedLag), kLeast);
}

}  // namespace mobmind::runtime
