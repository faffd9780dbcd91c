#include "sim/random_encounters.h"

namespace mobmind::testing {

namespace {

// An action's selector fills the field `gap`. The mob itself fills `own`.
struct ActionShape {
  std::optional<Command> command;
  std::string gap;
  std::string own;
};

std::vector<ActionShape> action_shapes(Vec3 point, bool flag) {
  using namespace command;
  return {
      {Cast{.skill = flag ? "arrow" : "fire"}, "target", "mob"},
      {SetMode{.mode = flag ? "angry" : ""}, "mob"},
      {SayText{.text = "hey"}, "target", "mob"},
      {Spawn{.archetype = "kind12", .count = 2, .weights = {{"kind12", 3}, {"kind13", 1}}}, "at",
       "owner"},
      {Dash{}, flag ? "target" : "to", "mob"},
      {Flee{.duration = 1, .to = flag ? "friends" : ""}, "mob"},
      {CallPack{.radius = 5}, "mob"},
      {ChangeThreat{.add = 20, .multiply = flag ? 0.5F : 1}, "target", "mob"},
      {SendSignal{"bell"}, "source"},
      {Count{.counter = "bells", .add = flag ? 1 : -1}},
      {SetSpawner{.name = "wave", .on = flag, .count = 3, .archetype = "kind12", .at = point}},
      {SetLight{flag ? 0.5F : -1}},
      {Reset{}, "mob"},
      {std::nullopt},
      {SetStats{.multiply = {.health = 1.5F, .speed = 0.8F, .sight = 1.2F}}, "mob"},
      {Damage{.amount = 4}, "target", "source"},
      {Heal{.amount = 6}, "target", "source"},
      {Revive{.health = 10}, "target"},
      {ApplyEffect{.effect = flag ? "shield" : "fear"}, "target", "source"},
      {Knockback{.distance = 2}, "mob"},
      {Teleport{.to = point}, "mob"},
      {Noise{.loudness = 1}, "at"},
      {SetDoor{1, flag}},
      {SetObstacle{7, point, point + Vec3(1, 2, 1)}},
      {OrderMove{.to = point}, "mob"},
      {Release{}, "mob"},
  };
}

Action counting(std::string_view counter) { return {command::Count{std::string(counter)}}; }

}  // namespace

std::size_t RandomEncounters::kinds_of_action() { return action_shapes({}, false).size(); }

Condition RandomEncounters::any_condition() {
  static const Condition kConditions[] = {
      {.health_below = 0.8F},
      {.health_above = 0.3F},
      {.state = MobState::combat},
      {.mode = "angry"},
      {.has_effect = "shield"},
      {.lacks_effect = "stun"},
      {.summons_at_most = 2},
      {.foes_at_least = 1},
      {.packmates_at_least = 2},
      {.packmates_at_most = 3},
      {.players_at_least = 1},
      {.players_at_most = 0},
      {.distance_below = 5},
      {.distance_above = 2},
      {.target_facing = TargetFacing::away},
      {.target_health_below = 0.9F},
      {.target_has_effect = "slow"},
      {.target_lacks_effect = "root"},
      {.target_casting = true},
      {.target_unreachable = false},
      {.counter = CounterRange{"bells", 1}},
      {.hours = HourRange{20, 6}},
  };
  return kConditions[random_.below(std::size(kConditions))];
}

Selector RandomEncounters::next_selector() {
  constexpr std::size_t kPools = kValueNames<Pool>.size();
  const std::size_t number = selectors_dealt_++;
  Selector selector{
      .of = static_cast<Pool>(number % kPools),
      .pick = static_cast<Pick>((number + number / kPools) % kValueNames<Pick>.size()),
      .count = 1 + random_.below(2),
      .within = 9};
  if (selector.of < Pool::foes) return {selector.of};
  if (random_.chance(0.2F)) selector.except = static_cast<Except>(random_.below(2));
  if (random_.chance(0.2F)) selector.when = any_condition();
  return selector;
}

Action RandomEncounters::next_action() {
  const std::vector<ActionShape> shapes = action_shapes(any_point_(), random_.chance(0.5F));
  const ActionShape& shape = shapes[actions_dealt_++ % shapes.size()];
  Action action{shape.command};
  if (!shape.command) action.seconds = Seconds(0.1F, 0.6F);
  if (!shape.own.empty()) action.bindings.push_back({shape.own, Selector{Pool::self}});
  if (!shape.gap.empty()) action.bindings.push_back({shape.gap, next_selector()});
  return action;
}

Actions RandomEncounters::next_actions(const std::string& counter) {
  ActionList list{{counting(counter)}};
  const Selector selector = next_selector();
  for (const std::string_view word : {name_of(selector.of), name_of(selector.pick)}) {
    list.actions.push_back({command::SayText{.text = std::string(word)},
                            {{"mob", Selector{Pool::self}}, {"target", selector}}});
  }
  for (int left = 2; left > 0; --left) {
    list.actions.push_back(
        counting("action " + std::to_string(actions_dealt_ % kinds_of_action())));
    list.actions.push_back(next_action());
  }
  return std::make_shared<ActionList>(std::move(list));
}

Rule RandomEncounters::rule_on(std::optional<RuleTrigger> trigger) {
  Rule rule{.name = Name("rule " + std::to_string(++rules_dealt_)), .on = trigger};
  if (trigger == RuleTrigger::signal) rule.signal = Name("bell");
  if (random_.chance(0.3F)) rule.after = Seconds(0.1F, 1);
  if (!trigger || random_.chance(0.15F)) rule.when = any_condition();
  rule.chance = random_.chance(0.3F) ? 0.6F : 1;
  rule.cooldown = Seconds(2, 4);
  rule.once = random_.chance(0.2F);
  rule.then = next_actions(trigger ? std::string(name_of(*trigger)) : "if");
  return rule;
}

Rule RandomEncounters::timer_rule() {
  Rule rule = rule_on(std::nullopt);
  if (random_.chance(0.7F)) rule.when.reset();
  rule.every = Seconds(0.5F, 2);
  rule.then = next_actions("every");
  return rule;
}

void RandomEncounters::add_skills(Rules& rules) {
  const auto first_effect = static_cast<EffectIndex>(rules.effects.size());
  for (std::size_t kind = first_effect; kind < kValueNames<EffectKind>.size(); ++kind) {
    rules.effects.push_back(
        {Name(kValueNames<EffectKind>[kind]), static_cast<EffectKind>(kind), 1, 8, 2});
  }
  rules.effects[first_effect].multiply = {.damage = 2, .speed = 1.3F, .sight = 1.5F};
  const Skill skills[] = {
      {.name = Name("arrow"), .range = 10, .aim = Aim::direction, .speed = 12},
      {.name = Name("seeker"), .range = 10, .radius = 1, .speed = 6},
      {.name = Name("fire"), .range = 9, .damage = 3, .radius = 2, .aim = Aim::ground, .lasts = 2},
      {.name = Name("cleave"), .range = 4, .aim = Aim::direction, .angle = 90},
      {.name = Name("beam"), .range = 8, .aim = Aim::direction, .width = 1},
      {.name = Name("aura"), .damage = 2, .radius = 3, .target = Selector{Pool::self}, .lasts = 2},
      {.name = Name("shove"),
       .range = 6,
       .then = std::make_shared<ActionList>(
           ActionList{{{command::Knockback{.distance = 2}, {{"mob"}}},
                       {command::Teleport{.to = any_point_()}, {{"mob"}}}}})},
      {.name = Name("hex"), .range = 8, .target = next_selector(), .then = next_actions("skill")},
  };
  for (Skill skill : skills) {
    skill.windup = Seconds(0.2F, 0.7F);
    skill.cooldown = Seconds(2, 4);
    skill.first = Seconds(0, 1);
    skill.effect = first_effect + random_.below(rules.effects.size() - first_effect);
    if (random_.chance(0.2F)) skill.when = any_condition();
    rules.skills.push_back(skill);
  }
}

void RandomEncounters::add_to(Archetype& archetype, Rules& rules) {
  const auto any_skill = [&] {
    return static_cast<SkillIndex>(random_.below(rules.skills.size()));
  };
  archetype.skills.insert(archetype.skills.end(), {any_skill(), any_skill(), any_skill()});
  for (auto on = RuleTrigger::spawn; on <= RuleTrigger::spoken_to;
       on = static_cast<RuleTrigger>(static_cast<int>(on) + 1)) {
    archetype.rules.push_back(rule_on(on));
  }
  // Hundreds who all act in the first tick would leave little of the world as it was set up.
  archetype.rules.front().chance = 0.05F;
  archetype.rules.push_back(rule_on(RuleTrigger::signal));
  archetype.rules.back().chance = 0.03F;
  archetype.rules.push_back(rule_on(std::nullopt));
  archetype.rules.back().chance = 0.2F;
  archetype.rules.push_back(timer_rule());
  archetype.opens_doors = random_.chance(0.5F);
  if (random_.chance(0.4F)) archetype.sight.suspicious_at = 0.3F;
  if (random_.chance(0.3F)) archetype.sight.sweep = Sweep{90, 3};
  if (random_.chance(0.3F)) archetype.sight.cones.push_back({2, 300, 0.5F});

  Archetype angry = archetype;
  angry.mode = Name("angry");
  angry.health *= 2;
  angry.speed *= 1.2F;
  angry.immune = bit_of(EffectKind::stun) | kKnockbackBit;
  angry.hidden = random_.chance(0.2F);
  angry.skills = {any_skill()};
  angry.rules.push_back(timer_rule());
  rules.archetypes.push_back(std::move(angry));
}

void RandomEncounters::add_to(Rules& rules) {
  add_skills(rules);
  // A mode joins the list while its archetype is being changed.
  rules.archetypes.reserve(2 * rules.archetypes.size());
  for (const int index : {0, 2, 4, 5, 7, 9, 10}) add_to(rules.archetypes[index], rules);
  for (const char* name : {"band", "escort", "pair"}) {
    rules.groups.push_back({Name(name),
                            static_cast<Formation>(random_.below(kValueNames<Formation>.size())),
                            1.5F,
                            {rule_on(RuleTrigger::engage), rule_on(RuleTrigger::wipe),
                             rule_on(RuleTrigger::cleared), rule_on(RuleTrigger::signal)}});
  }
  for (const char* name : {"0", "4", "hall"}) {
    rules.regions.push_back(
        {Name(name), {rule_on(RuleTrigger::enter), rule_on(RuleTrigger::leave), timer_rule()}});
  }
  rules.rules = {timer_rule(), rule_on(RuleTrigger::signal), rule_on(std::nullopt)};
  rules.players.max_attackers = random_.below(4);
}

}  // namespace mobmind::testing
