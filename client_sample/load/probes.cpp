#include "load/probes.h"

#include <fmt/core.h>

#include <algorithm>

namespace mobmind::sample {

namespace {

constexpr float kEyeHeight = 1.6F;
constexpr float kViewRadius = 12;
constexpr float kFarthestSpot = 4;
constexpr std::size_t kMostMobsTried = 4;
// A step is due so long after the probe sets out, and up to as long again, at random, so that steps
// fall evenly over the server's tick and the mob's looks.
constexpr double kLeadSeconds = 0.6;
// The mob is chosen this long before.
constexpr Duration kChoiceLead{300};
// The mob's plan must keep the spot in view for this long.
constexpr double kExposureSeconds = 0.3;
// Past this, a probe counts as unanswered whatever ends it, or a slow server would lose its worst
// samples.
constexpr Duration kLongestExcusedWait{500};

bool is_free(const Entity& mob) {
  using State = wire::MobState;
  return !mob.is_player && mob.type == wire::MobType::enemy && mob.target == 0 &&
         !mob.action_delay && mob.state != State::dead && mob.state != State::return_ &&
         mob.state != State::flee;
}

}  // namespace

bool is_in_cone(const Entity& mob, double tick, Vec3 point) {
  const Vec3 offset = point - mob.position_at(tick);
  const float off_axis = std::abs(180 - wrap_yaw(180 + yaw_of(offset) - mob.yaw_at(tick)));
  return length(offset) < mob.sight_radius && off_axis < mob.sight_angle / 2;
}

Probes::Probes(Loop& loop, Options options, Client& host, Party& party, Tally& tally,
               double timeout_seconds)
    : loop_(loop),
      options_(std::move(options)),
      host_(host),
      party_(party),
      tally_(tally),
      timeout_(from_seconds(timeout_seconds)) {}

void Probes::add(EntityId player) {
  options_.subscription = Subscription::follow(player, kViewRadius);
  Probe& probe =
      probes_.emplace_back(loop_, options_, tally_, fmt::format("probe {}", probes_.size() + 1));
  probe.player = player;
  probe.client.on_message = [&probe](const wire::ServerMessage& message, std::size_t bytes) {
    probe.meter.on_message(message, bytes);
  };
  probe.client.on_error = [&probe](const Error& error) { probe.meter.on_error(error); };
  probe.client.on_target_found = [this, &probe](const Entity& mob, const wire::TargetFound& found) {
    if (probe.stage == Stage::in_view && mob.id == probe.mob && found.target() == probe.player) {
      conclude(probe, &ProbeCounts::answered);
    }
  };
  probe.client.on_tick = [this, &probe](const wire::Batch&) { check_mob(probe); };
}

Clock::time_point Probes::update(Clock::time_point now) {
  Clock::time_point next = Clock::time_point::max();
  for (Probe& probe : probes_) {
    advance(probe, now);
    if (probe.stage == Stage::ready) next = std::min(next, probe.due);
  }
  return next;
}

void Probes::advance(Probe& probe, Clock::time_point now) {
  if (probe.stage == Stage::away) {
    if (now >= probe.due && host_.is_connected()) travel(probe, now);
  } else if (now - probe.due >= timeout_) {
    // This also holds when the server never let it get as far as the step.
    conclude(probe, &ProbeCounts::unanswered);
  } else if (probe.stage == Stage::looking) {
    const bool has_arrived = probe.client.is_synced() && probe.client.tick() > probe.arrival_tick;
    if (has_arrived && now >= probe.due - kChoiceLead) choose_mob(probe, now);
  } else if (probe.stage == Stage::ready && now >= probe.due) {
    step(probe);
  }
}

void Probes::travel(Probe& probe, Clock::time_point now) {
  probe.due = now + from_seconds(kLeadSeconds * std::uniform_real_distribution(1.0, 2.0)(random_));
  const Party::Lair* lair = party_.quiet_lair();
  if (lair == nullptr) return conclude(probe, &ProbeCounts::skipped);
  probe.stage = Stage::travelling;
  probe.mobs_tried.clear();
  // The probe is in full light, so that a dark level does not shorten the mob's sight.
  host_.send(command::set_player({.id = probe.player, .at = lair->at, .light = 1.0F}));
  host_.send(command::set_untargetable(probe.player),
             [this, &probe, round = probe.round](const Result& result) {
               if (probe.round != round) return;
               if (!result.ok()) return conclude(probe, &ProbeCounts::skipped);
               probe.stage = Stage::looking;
               probe.arrival_tick = result.tick;
             });
}

// This is the free mob nearest to the probe, preferring one that stands still.
void Probes::choose_mob(Probe& probe, Clock::time_point now) {
  const Replica& replica = probe.client.replica();
  const Entity* self = replica.find(probe.player);
  const double rate = probe.client.tick_rate();
  const double due_tick = probe.client.now(now) + std::max(0.0, to_seconds(probe.due - now)) * rate;
  const auto is_taken = [&](EntityId id) {
    return std::count(probe.mobs_tried.begin(), probe.mobs_tried.end(), id) > 0 ||
           std::any_of(probes_.begin(), probes_.end(),
                       [id](const Probe& p) { return p.mob == id; });
  };
  const Entity* best = nullptr;
  float best_cost = 0;
  for (const auto& held : replica.entities()) {
    const Entity& mob = held.second;
    if (self == nullptr || !is_free(mob)) continue;
    const Vec3 at = mob.position_at(due_tick);
    const float away = distance(at, self->at);
    const float cost = away + (mob.is_travelling() ? kViewRadius : 0);
    if (away > kViewRadius || (best != nullptr && cost >= best_cost) || is_taken(mob.id)) continue;
    const Vec3 spot =
        at + direction_of(mob.yaw_at(due_tick)) * std::min(mob.sight_radius * 0.6F, kFarthestSpot);
    if (!is_in_cone(mob, due_tick + kExposureSeconds * rate, spot)) continue;
    best = &mob;
    best_cost = cost;
    probe.spot = spot;
  }
  if (best == nullptr) return conclude(probe, &ProbeCounts::skipped);
  probe.mob = best->id;
  probe.mobs_tried.push_back(best->id);
  confirm_sight(probe, best->position_at(due_tick));
}

void Probes::confirm_sight(Probe& probe, Vec3 mob_at) {
  constexpr Vec3 kEyes{0, kEyeHeight, 0};
  probe.stage = Stage::confirming;
  host_.ask(
      request::line_of_sight(mob_at + kEyes, probe.spot + kEyes),
      [this, &probe, round = probe.round](const Result&, const wire::LineOfSightAnswer* line) {
        if (probe.round != round) return;
        if (line != nullptr && line->clear()) {
          probe.stage = Stage::ready;
        } else if (probe.mobs_tried.size() < kMostMobsTried && Clock::now() < probe.due) {
          probe.stage = Stage::looking;
        } else {
          conclude(probe, &ProbeCounts::skipped);
        }
      });
}

void Probes::step(Probe& probe) {
  const Entity* mob = probe.client.replica().find(probe.mob);
  if (mob == nullptr || !is_free(*mob) || !is_in_cone(*mob, probe.client.now(), probe.spot)) {
    return conclude(probe, &ProbeCounts::skipped);
  }
  probe.stage = Stage::in_view;
  host_.send(command::set_player({.id = probe.player, .at = probe.spot}));
  host_.send(command::set_untargetable(probe.player, false));
  host_.flush();
}

void Probes::check_mob(Probe& probe) {
  if (probe.stage != Stage::in_view || !probe.client.is_synced()) return;
  const Entity* mob = probe.client.replica().find(probe.mob);
  if (mob != nullptr && is_free(*mob) && is_in_cone(*mob, probe.client.tick(), probe.spot)) return;
  conclude(probe, &ProbeCounts::spoiled);
}

void Probes::conclude(Probe& probe, std::uint64_t ProbeCounts::*outcome) {
  if (outcome != &ProbeCounts::answered && Clock::now() - probe.due > kLongestExcusedWait) {
    outcome = &ProbeCounts::unanswered;
  }
  if (outcome == &ProbeCounts::answered || outcome == &ProbeCounts::unanswered) {
    const double waited_ms = to_seconds(Clock::now() - probe.due) * 1000;
    tally_.second.reaction_ms.add(waited_ms);
    if (tally_.is_measuring) tally_.report.reaction_ms.add(waited_ms);
  }
  if (tally_.is_measuring) ++(tally_.report.probe_counts.*outcome);
  if (probe.stage == Stage::in_view) host_.send(command::set_untargetable(probe.player));
  probe.stage = Stage::away;
  probe.mob = 0;
  ++probe.round;
}

void Probes::finish(Clock::time_point now) {
  for (Probe& probe : probes_) {
    if (probe.stage != Stage::away && now - probe.due > kLongestExcusedWait) {
      conclude(probe, &ProbeCounts::unanswered);
    }
    ++probe.round;
    probe.client.close();
    host_.send(command::remove(probe.player));
  }
}

}  // namespace mobmind::sample
