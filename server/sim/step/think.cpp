#include "sim/step/think.h"

#include "sim/entities/mob.h"
#include "sim/reactions/reactions.h"

namespace mobmind {

namespace {

void run_action_delay(Mob& mob) {
  if (!mob.is_delayed()) return;
  if (mob.now < mob.signals().delay_ends) {
    mob.wake_at(mob.signals().delay_ends);
    return;
  }
  end_action_delay(mob);
  // It makes up for the looks that had to wait.
  mob.schedule().must_look = true;
}

void perceive(Mob& mob) {
  ThinkSchedule& timing = mob.schedule();
  const Senses& senses = mob.senses();
  const bool forced = std::exchange(timing.must_look, false);
  const bool scheduled = timing.next_look <= mob.now;
  if (!forced && !scheduled && !senses.has_news) return;

  const bool had_target = static_cast<bool>(senses.target);
  bool has_company = had_target;
  if (!had_target || is_survey_tick(mob)) has_company = update_triggers(mob);

  const bool look = forced || (scheduled && !mob.is_delayed());
  if (had_target && scheduled && !look) keep_eyes_on_target(mob);
  if (senses.has_news || (look && (has_company || !senses.contacts.empty()))) {
    mob.out.looks += look ? 1 : 0;
    choose_target(mob, look);
  }
  // One that has just lost its target learns at its next look whether it is alone.
  choose_rate(mob, has_company);
}

std::pair<Handle, bool> grasp_of(const Senses& senses) {
  return {senses.target, senses.knows_where_target_is()};
}

}  // namespace

void think(Mob& mob) {
  ++mob.out.thinks;
  ThinkSchedule& timing = mob.schedule();
  const bool timer_due = timing.next_timer <= mob.now;
  const bool had_target = static_cast<bool>(mob.senses().target);
  if (is_skipping_steering(timing, mob.now)) {
    const auto before = grasp_of(mob.senses());
    perceive(mob);
    if (grasp_of(mob.senses()) != before) mob.wake_now();
    return;
  }
  timing.skips_steering_until = 0;
  if (timer_due || had_target) timing.next_timer = kNever;
  if (mob.body.life != Life::alive) {
    timing.next_look = kNever;
    return;
  }
  if (timer_due || had_target) run_action_delay(mob);
  if (mob.kind.senses) perceive(mob);

  // A look that finds nothing changes nothing, which is why sleeping through it is safe.
  if (!timer_due && !had_target && !mob.senses().target) return;
  if (mob.kind.senses) behave(mob);
  if (mob.kind.polls_rules) poll_rules(mob);
  show_animation(mob);
  show_gaze(mob);
}

}  // namespace mobmind
