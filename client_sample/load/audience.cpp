#include "load/audience.h"

#include <fmt/core.h>

#include <algorithm>

#include "event_text.h"

namespace mobmind::sample {

namespace {

constexpr double kSlowReadSeconds = 1;

std::string reason_of(const Error& error) {
  if (error.kind == ErrorKind::timeout) return "timeout";
  if (error.kind == ErrorKind::protocol) return "protocol";
  if (error.kind == ErrorKind::unreachable) return "unreachable";
  if (error.kind != ErrorKind::closed_by_server) return "connection_lost";
  const std::string name = wire::EnumNameCloseReason(error.reason);
  return name.empty() ? "unknown" : name;
}

}  // namespace

Meter::Meter(Tally& tally, std::string name, bool is_slow_reader)
    : tally_(tally),
      name_(std::move(name)),
      checker_([this](const std::string& violation) {
        tally_.report.note_violation(name_ + ": " + violation);
      }),
      is_slow_reader_(is_slow_reader) {}

void Meter::on_message(const wire::ServerMessage& message, std::size_t bytes) {
  if (tally_.is_over) return;
  checker_.check(message);
  Report& report = tally_.report;
  const auto* batch = message.body_as_Batch();
  const auto* snapshot = message.body_as_Snapshot();
  const auto* events = batch != nullptr      ? batch->events()
                       : snapshot != nullptr ? snapshot->events()
                                             : nullptr;
  const std::size_t count = events != nullptr ? events->size() : 0;
  tally_.second.events += count;
  tally_.second.bytes += bytes;
  if (tally_.is_measuring) {
    report.events += count;
    report.bytes += bytes;
    measured_bytes_ += bytes;
    if (batch != nullptr && batch->thinned()) ++report.thinned_batches;
  }
  if (snapshot != nullptr && snapshot->reset() && std::exchange(has_had_snapshot_, true)) {
    ++report.resyncs;
    if (!is_slow_reader_) ++report.unplanned_resyncs;
  }
  if (const auto* welcome = message.body_as_Welcome()) {
    is_connected_ = true;
    if (welcome->resumed()) ++report.resumes;
  }
}

void Meter::on_error(const Error& error, bool is_planned) {
  if (tally_.is_over) return;
  Report& report = tally_.report;
  if (error.kind == ErrorKind::protocol) {
    report.note_violation(name_ + ": " + printable(error.message));
  }
  // Being turned away counts; finding nobody there is still the same disconnect.
  const bool was_connected = std::exchange(is_connected_, false);
  if (is_planned || (!was_connected && error.kind != ErrorKind::closed_by_server)) return;
  ++report.disconnects;
  ++report.disconnect_reasons[reason_of(error)];
}

Audience::Audience(Loop& loop, Options options, const LoadFlags& flags, Tally& tally)
    : loop_(loop),
      options_(std::move(options)),
      flags_(flags),
      tally_(tally),
      random_(flags.party.seed) {
  options_.keep_replica = false;
  options_.compact = !flags.plain;
}

void Audience::add(EntityId player) {
  const bool is_slow = observers_.size() < flags_.slow_readers;
  options_.subscription = Subscription::follow(player, static_cast<float>(flags_.radius));
  if (!flags_.plain) options_.subscription = options_.subscription->thinned(flags_.budget);
  Observer& observer = observers_.emplace_back(loop_, options_, tally_,
                                               fmt::format("client {}", size() + 1), is_slow);
  observer.client.on_message = [&observer](const wire::ServerMessage& message, std::size_t bytes) {
    observer.meter.on_message(message, bytes);
  };
  observer.client.on_error = [this, &observer, is_slow](const Error& error) {
    const bool is_dropped = is_slow && !observer.is_being_cut && error.will_retry &&
                            (error.kind == ErrorKind::connection_lost ||
                             error.reason == wire::CloseReason::slow_reader);
    if (is_dropped) ++tally_.report.slow_reader_disconnects;
    observer.meter.on_error(error, is_dropped || observer.is_being_cut);
  };
  observer.client.on_synced = [this, &observer] { note_progress(observer); };
  observer.client.on_tick = [this, &observer](const wire::Batch&) { note_progress(observer); };
}

void Audience::note_progress(Observer& observer) {
  if (!observer.client.is_synced()) return;
  observer.was_synced = true;
  if (const auto cut_at = std::exchange(observer.cut_at, std::nullopt)) {
    tally_.report.recovery_ms.add(to_seconds(Clock::now() - *cut_at) * 1000);
  }
}

void Audience::update(Clock::time_point now) {
  if (!tally_.is_measuring) return;
  if (now >= next_slow_change_) {
    are_slow_readers_paused_ = !are_slow_readers_paused_;
    next_slow_change_ =
        now + from_seconds(are_slow_readers_paused_ ? flags_.slow_pause_seconds : kSlowReadSeconds);
    for (std::size_t i = 0; i < std::min(flags_.slow_readers, size()); ++i) {
      observers_[i].client.set_reading(!are_slow_readers_paused_);
    }
  }
  if (flags_.storm_every_seconds == 0 || (next_storm_ && now < *next_storm_)) return;
  if (next_storm_) raise_storm(now);
  next_storm_ = now + from_seconds(flags_.storm_every_seconds);
}

void Audience::raise_storm(Clock::time_point now) {
  for (std::size_t i = flags_.slow_readers; i < size(); ++i) {
    Observer& observer = observers_[i];
    if (!observer.client.is_connected()) continue;
    if (!std::bernoulli_distribution(flags_.storm_share)(random_)) continue;
    ++tally_.report.storm_cuts;
    if (!observer.cut_at) observer.cut_at = now;
    observer.is_being_cut = true;
    observer.client.cut();
    observer.is_being_cut = false;
  }
}

void Audience::finish() {
  Report& report = tally_.report;
  for (std::size_t i = 0; i < size(); ++i) {
    Observer& observer = observers_[i];
    if (i >= flags_.slow_readers && report.seconds > 0) {
      if (!observer.was_synced) ++report.clients_never_synced;
      report.client_bytes_per_second.add(static_cast<double>(observer.meter.measured_bytes()) /
                                         report.seconds);
    }
    observer.client.close();
  }
}

std::size_t Audience::synced() const {
  return std::count_if(observers_.begin(), observers_.end(),
                       [](const Observer& observer) { return observer.client.is_synced(); });
}

}  // namespace mobmind::sample
