// These warnings concern numbers in the wrong unit, and defaults that were left by oversight.

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "content/checks/advice.h"
#include "content/schema/fields.h"

namespace mobmind::content {

namespace {

// These times are a moment or a few seconds long, so a large one was meant as milliseconds.
constexpr std::string_view kShortTimes = "windup, hit_reaction, notice_time, pulse";
constexpr double kLeastMilliseconds = 100;
constexpr std::string_view kWidths = "angle, back_angle, bite_angle, max_slope, head, torso, pitch";
constexpr double kPi = std::numbers::pi;

void advise_on_time(const Node& value, Advice& advice) {
  const double seconds = (value.is<Node::List>() ? value.children.back() : value).as_number();
  if (seconds < kLeastMilliseconds) return;
  advice.add(value, fmt::format("times are in seconds; for {:g} milliseconds, write {:g}", seconds,
                                seconds / 1000));
}

// A yaw of a few degrees is ordinary, so it must also be a round share of a turn in radians.
void advise_on_angle(const Node& value, Advice& advice) {
  const double angle = value.as_number();
  const bool is_round = std::abs(std::remainder(angle, kPi / 4)) < 0.006;
  if (angle == std::floor(angle) || std::abs(angle) > 2 * kPi + 0.02) return;
  if (value.key == "yaw" && !is_round) return;
  advice.add(value, fmt::format("angles are in degrees; for {:g} radians, write {:.0f}", angle,
                                angle * 180 / kPi));
}

void advise_on_band(const TableInPlay& played, const Rules& rules, Advice& advice) {
  const Archetype& archetype = *played.archetype;
  if (archetype.tactic != Tactic::ranged &&
      std::ranges::count(archetype.tactics, Tactic::ranged, &TacticRule::use) == 0)
    return;
  float longest = archetype.attack.range;
  for (const SkillIndex skill : archetype.skills)
    longest = std::max(longest, rules.skills[skill].range);
  // An archer stops a quarter of its band inside the far edge.
  const float farthest = archetype.ranged_max.value_or(0);
  const float nearest = archetype.ranged_min.value_or(std::min(longest / 2, farthest));
  if (farthest - (farthest - nearest) / 4 <= longest || !archetype.ranged_max) return;
  advice.add(played.table["ranged_max"],
             fmt::format("the `ranged` band is beyond the longest `range` of its attack and "
                         "skills, {:g} m, so it will stand where it cannot strike",
                         longest));
}

void advise_on_skill(const TableInPlay& played, const Rules& rules, Advice& advice) {
  const Node& table = played.table;
  if (table["pulse"] && !table["lasts"])
    advice.add(table["pulse"], "only a zone pulses; give `lasts` too");
  if (table["taunt"].number() == 0 || table["damage"]) return;
  const Skill& skill = played.role == "attack"
                           ? played.archetype->attack
                           : *std::ranges::find(rules.skills, Name(table.key), &Skill::name);
  if (skill.damage == 0) return;
  advice.add(table["taunt"], fmt::format("this taunt also does the default `damage` of {:g}; write "
                                         "`damage = 0`, or the damage that is meant",
                                         skill.damage));
}

void advise_on_daylight(const Node& file, Advice& advice) {
  const Node& light = file["ambient_light"];
  if (light.children.size() > 1 && !file["day_length"] && !file["start_hour"])
    advice.add(light, "without a `day_length`, the clock stands and the light never changes");
}

void advise_on_shields(const Node& effect, Advice& advice) {
  if (effect["kind"].text() != "shield" || effect["strength"]) return;
  advice.add(effect, fmt::format("this shield absorbs only the default `strength` of {:g} points",
                                 Effect().strength));
}

}  // namespace

void advise_on_values(const InPlay& play, Advice& advice) {
  const Rules& rules = *play.world.setup.rules;
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "expect") continue;
    for (const Node& value : played.table.children) {
      if (lists(kShortTimes, value.key)) advise_on_time(value, advice);
      if (lists(kWidths, value.key) || value.key == "yaw") advise_on_angle(value, advice);
    }
    if (played.role == "archetypes") advise_on_band(played, rules, advice);
    if (played.is_skill()) advise_on_skill(played, rules, advice);
    if (played.role == "world") advise_on_daylight(played.table, advice);
    if (played.role == "effects") advise_on_shields(played.table, advice);
  }
}

}  // namespace mobmind::content
