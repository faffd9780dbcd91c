#include "content/scenarios/matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "content/json/json.h"

namespace mobmind::content {

namespace {

constexpr float kTolerance = 0.01F;

// The second term is for numbers so large that a float cannot tell hundredths apart.
bool is_close(float a, float b, float tolerance) {
  return std::abs(a - b) <= std::max(tolerance, std::abs(a) * 1e-6F);
}

bool is_close(Vec3 a, Vec3 b, float tolerance) { return within(a, b, tolerance); }

bool is_close(const event::Contribution& a, const event::Contribution& b, float tolerance) {
  return a.source == b.source && is_close(a.damage, b.damage, tolerance);
}

template <class T>
bool is_close(const T& a, const T& b, float tolerance) {
  if constexpr (std::ranges::range<T> && !std::is_same_v<T, std::string>) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](const auto& x, const auto& y) { return is_close(x, y, tolerance); });
  } else {
    return a == b;
  }
}

template <class T, std::size_t... Index>
int count_field_differences(const T& wanted, const T& real, std::uint32_t given, float tolerance,
                            std::index_sequence<Index...>) {
  return (int{(given >> Index & 1) != 0 && !is_close(std::get<Index>(wanted.fields()),
                                                     std::get<Index>(real.fields()), tolerance)} +
          ...);
}

class Differences {
 public:
  template <class T>
  void note_unless(bool holds, std::string_view key, const T& real) {
    if (holds) return;
    text += fmt::format("{}{} is ", text.empty() ? "" : ", ", key);
    json::write(text, real);
  }

  template <class T>
  void compare(std::string_view key, const std::optional<T>& wanted, const T& real) {
    note_unless(!wanted || is_close(*wanted, real, kTolerance), key, real);
  }

  std::string text;
};

void compare_distance(const Expectation& expectation, const StateCheck& check, Vec3 at,
                      const World& world, Differences& differences) {
  Vec3 centre{0};
  if (const auto* id = std::get_if<EntityId>(&*check.near)) {
    const std::optional<EntityState> other = world.view(*id);
    differences.note_unless(other.has_value(), "the missing `near`", *id);
    if (!other) return;
    centre = other->at;
  } else {
    centre = std::get<Vec3>(*check.near);
  }
  const float distance = glm::distance(at, centre);
  const float most = expectation.within.value_or(check.beyond ? INFINITY : 0.5F);
  differences.note_unless(
      distance <= most + kTolerance && distance >= check.beyond.value_or(0) - kTolerance,
      "the distance", distance);
}

void compare_mind(const StateCheck& check, EntityId id, const World& world,
                  Differences& differences) {
  if (check.visible) {
    differences.compare("visible", check.visible, world.sight_of(id).value_or(SightView()).visible);
  }
  if (check.nearby_enemies) {
    differences.compare("nearby_enemies", check.nearby_enemies,
                        world.nearby_enemies(id).value_or(std::vector<EntityId>()));
  }
  if (!check.tactic && check.why.empty()) return;
  const Explanation why = world.explain(id).value_or(Explanation());
  differences.compare("tactic", check.tactic, why.tactic);
  std::string words = why.why_state + "; " + why.why_rate + "; " + why.why_tactic;
  for (const CandidateView& candidate : why.candidates) words += "; " + candidate.why;
  if (!why.mode.empty()) words += "; mode " + why.mode;
  for (const auto* list : {&why.rules, &why.skills, &why.fired, &why.timers}) {
    for (const NamedReason& each : *list) words += "; " + each.name + ": " + each.why;
  }
  differences.note_unless(words.find(check.why) != std::string::npos, "why", words);
}

}  // namespace

int count_differences(const Expectation& expectation, const EventPattern& pattern,
                      const Event& event) {
  const auto is_not = [&](Subject subject, EntityId id) {
    return int{id != kNoEntity && (event.subject != subject || event.entity != id)};
  };
  const auto in_fields = [&]<class T>(const T& wanted) {
    return count_field_differences(wanted, std::get<T>(event.body), pattern.given,
                                   expectation.within.value_or(kTolerance),
                                   std::make_index_sequence<kFieldNames<T>.size()>());
  };
  return is_not(Subject::mob, expectation.mob) + is_not(Subject::player, expectation.player) +
         std::visit(in_fields, pattern.body);
}

std::string describe_differences(const Expectation& expectation, const StateCheck& check,
                                 const EntityState& entity, const World& world) {
  Differences differences;
  differences.compare("state", check.state, entity.state);
  differences.compare("target", check.target, entity.target);
  differences.compare("health", check.health, entity.health);
  differences.note_unless(entity.health < check.health_below.value_or(INFINITY) &&
                              entity.health > check.health_above.value_or(-1),
                          "health", entity.health);
  differences.note_unless(!check.yaw || std::abs(yaw_between(*check.yaw, entity.yaw)) <= 1, "yaw",
                          entity.yaw);
  differences.compare("detected", check.detected, entity.detected);
  differences.compare("aggression", check.aggression, entity.aggression);
  differences.compare("action_delay", check.action_delay, entity.action_delay);
  differences.compare("mode", check.mode, std::string(entity.mode.text()));
  differences.compare("rate", check.rate, entity.rate);
  if (check.near) compare_distance(expectation, check, entity.at, world, differences);
  compare_mind(check, entity.id, world, differences);
  return differences.text;
}

}  // namespace mobmind::content
