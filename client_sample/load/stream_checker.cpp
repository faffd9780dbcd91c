#include "load/stream_checker.h"

#include <fmt/core.h>
#include <mobmind/replica.h>

#include "event_text.h"

namespace mobmind::sample {

void StreamChecker::check(const wire::ServerMessage& message) {
  if (const auto* batch = message.body_as_Batch()) check_batch(*batch);
  if (const auto* snapshot = message.body_as_Snapshot()) check_snapshot(*snapshot);
  if (const auto* welcome = message.body_as_Welcome()) check_welcome(*welcome);
}

void StreamChecker::check_welcome(const wire::Welcome& welcome) {
  const std::uint64_t epoch = welcome.world() != nullptr ? welcome.world()->epoch() : 0;
  if (welcome.resumed() && epoch != epoch_) on_violation_("a stream was resumed in another epoch");
  if (!welcome.resumed()) needs_reset_ = true;
  if (std::exchange(epoch_, epoch) != epoch) tick_ = 0;
}

void StreamChecker::check_snapshot(const wire::Snapshot& snapshot) {
  if (snapshot.reset()) {
    held_ = {};
  } else if (needs_reset_) {
    on_violation_(fmt::format("tick {}: the first snapshot has no reset", snapshot.tick()));
  }
  if (snapshot.reset() ? snapshot.tick() < tick_ : !needs_reset_ && snapshot.tick() != tick_) {
    on_violation_(fmt::format("a snapshot of tick {} came after tick {}", snapshot.tick(), tick_));
  }
  needs_reset_ = false;
  tick_ = snapshot.tick();
  check_events(snapshot.events());
}

void StreamChecker::check_batch(const wire::Batch& batch) {
  if (std::exchange(needs_reset_, false)) {
    on_violation_(fmt::format("the batch of tick {} came before any snapshot", batch.tick()));
  } else if (batch.tick() != tick_ + 1) {
    on_violation_(fmt::format("the batch of tick {} came after tick {}", batch.tick(), tick_));
  }
  tick_ = batch.tick();
  check_events(batch.events());
}

void StreamChecker::check_events(const Events* events) {
  if (events == nullptr) return;
  for (const wire::Event* event : *events) held_.prefetch(event->entity());
  for (const wire::Event* event : *events) {
    if (client::is_known(*event) && event->entity() != 0) check_event(*event);
  }
  for (const client::EntityId id : newly_aimed_) {
    Held* mob = held_.find(id);
    if (mob != nullptr && std::exchange(mob->awaits_found, false)) {
      on_violation_(fmt::format("tick {}: {} has a first target but no target_found", tick_, id));
    }
  }
  newly_aimed_.clear();
}

void StreamChecker::check_event(const wire::Event& event) {
  if (client::adds_entity(event.body_type())) {
    const auto* entered = event.body_as_Entered();
    const Held held{.target = entered != nullptr ? entered->target() : 0};
    if (!held_.assign(event.entity(), held)) report(event, "it is already held");
    return;
  }
  Held* found = held_.find(event.entity());
  if (found == nullptr) return report(event, "it is not held");
  if (const char* complaint = follow_target(*found, event)) report(event, complaint);
  if (client::removes_entity(event.body_type())) held_.erase(event.entity());
}

// It takes each event at its word, so that one fault is one violation.
const char* StreamChecker::follow_target(Held& mob, const wire::Event& event) {
  const Held before = mob;
  if (const auto* changed = event.body_as_TargetChanged()) {
    mob = {changed->target(), changed->previous() == 0};
    if (mob.awaits_found) newly_aimed_.push_back(event.entity());
    if (before.awaits_found) return "target_found was due first";
    if (changed->previous() != before.target) return "`previous` is not the target that it had";
    if (changed->target() == 0 || changed->target() == before.target) return "no new target";
  } else if (const auto* found = event.body_as_TargetFound()) {
    mob = {found->target(), false};
    if (!before.awaits_found) return "no first target_changed came before it";
    if (found->target() != before.target) return "target_changed named another target";
  } else if (const auto* lost = event.body_as_TargetLost()) {
    mob = {};
    if (before.awaits_found) return "target_found was due first";
    if (before.target == 0) return "it has no target";
    if (lost->target() != before.target) return "it has another target";
  } else if (event.body_as_Died() != nullptr || event.body_as_Despawned() != nullptr) {
    mob = {};
    if (before.target != 0) return "target_lost was due first";
  } else if (event.body_as_Left() != nullptr && before.awaits_found) {
    return "target_found was due first";
  }
  return nullptr;
}

void StreamChecker::report(const wire::Event& event, const char* complaint) {
  on_violation_(fmt::format("tick {}: {} of {}: {}", tick_, name_of(event.body_type()),
                            event.entity(), complaint));
}

}  // namespace mobmind::sample
