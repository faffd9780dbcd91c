#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/entities/state.h"
#include "sim/event_text.h"
#include "sim/random_encounters.h"
#include "sim/random_world.h"
#include "sim/senses/cone_filter.h"

namespace mobmind::testing {
namespace {

constexpr int kTicks = 300;

void expect_same_events(const WorldOptions& first_options, const WorldOptions& second_options) {
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    RandomWorld random(seed);
    World first(random.setup(), first_options);
    World second(random.setup(), second_options);
    Frame a;
    Frame b;
    std::uint64_t extra_thinks = 0;
    for (int tick = 0; tick < kTicks; ++tick) {
      const std::vector<Command> commands = random.next_commands();
      first.step(commands, a);
      second.step(commands, b);
      ASSERT_EQ(validate(second), std::vector<std::string>()) << "seed " << seed;
      extra_thinks += b.counts.thinks - a.counts.thinks;
      for (std::size_t i = 0; i < std::min(a.events.size(), b.events.size()); ++i) {
        ASSERT_TRUE(bytes_of(a.events[i]) == bytes_of(b.events[i]))
            << "seed " << seed << ", tick " << tick << ": " << kind_of(a.events[i]) << " of "
            << a.events[i].entity << " against " << kind_of(b.events[i]) << " of "
            << b.events[i].entity;
      }
      ASSERT_EQ(a.events.size(), b.events.size()) << "seed " << seed << ", tick " << tick;
    }
    EXPECT_EQ(extra_thinks > 0, first_options.sleep != second_options.sleep) << "seed " << seed;
  }
}

TEST(RandomWorlds, GiveTheSameEventsOnOneThreadAndTwo) {
  const Workers two(2);
  expect_same_events({}, {.workers = &two});
}

TEST(RandomWorlds, GiveTheSameEventsOnPlainThreads) {
  const Workers three(3, Workers::Backend::plain_threads);
  expect_same_events({}, {.workers = &three});
}

TEST(RandomWorlds, GiveTheSameEventsWithSleepOff) { expect_same_events({}, {.sleep = false}); }

// What a client would know of a mob from its events alone.
struct Known {
  EntityId target = kNoEntity;
  bool awaits_found = false;
  MobState state = MobState::idle;
  bool action_delay = false;
  float health = 0;
  event::MoveTarget motion;
  Tick motion_start = 0;
  Crossing cell;

  Vec3 position(Tick tick, int tick_rate) const {
    float left =
        motion.speed * static_cast<float>(tick - motion_start) / static_cast<float>(tick_rate);
    Vec3 at = motion.at;
    for (const Vec3 point : motion.points) {
      const float length = glm::distance(at, point);
      if (left < length) return glm::mix(at, point, left / length);
      left -= length;
      at = point;
    }
    return at;
  }
};

// The grammar is (changed found changed* lost)*.
void follow_targets(Known& known, const Event& event) {
  const auto* found = std::get_if<event::TargetFound>(&event.body);
  ASSERT_EQ(std::exchange(known.awaits_found, false), found != nullptr);
  if (found != nullptr) {
    ASSERT_EQ(found->target, known.target);
  } else if (const auto* changed = std::get_if<event::TargetChanged>(&event.body)) {
    ASSERT_EQ(changed->previous, known.target);
    ASSERT_TRUE(changed->target != kNoEntity && changed->target != known.target);
    known.awaits_found = known.target == kNoEntity;
    known.target = changed->target;
  } else if (const auto* lost = std::get_if<event::TargetLost>(&event.body)) {
    ASSERT_NE(known.target, kNoEntity);
    ASSERT_EQ(std::exchange(known.target, kNoEntity), lost->target);
  } else if (kind_of(event) == "died" || kind_of(event) == "despawned") {
    ASSERT_EQ(known.target, kNoEntity);
  }
}

void follow_state(Known& known, const Event& event, Tick tick) {
  const EventBody* body = &event.body;
  if (const auto* e = std::get_if<event::Spawned>(body))
    known = {.health = e->health, .motion = {e->at}};
  if (const auto* e = std::get_if<event::Arrived>(body)) known.motion = {e->at};
  if (const auto* e = std::get_if<event::Placed>(body)) known.motion = {e->at};
  if (const auto* e = std::get_if<event::StateChanged>(body)) known.state = e->state;
  if (const auto* e = std::get_if<event::ActionDelay>(body)) known.action_delay = e->value;
  if (const auto* e = std::get_if<event::Damaged>(body)) known.health = e->health;
  if (const auto* e = std::get_if<event::Healed>(body)) known.health = e->health;
  if (const auto* e = std::get_if<event::HealthSet>(body)) known.health = e->health;
  if (const auto* e = std::get_if<event::Revived>(body)) known.health = e->health;
  if (const auto* e = std::get_if<event::MoveTarget>(body); e != nullptr && !e->advisory) {
    known.motion = *e;
    known.motion_start = tick;
  }
}

void compare(const RandomWorld& random, const World& world, const EntityState& mob,
             const Known& known) {
  const Vec3 replica_at = known.position(world.next_tick() - 1, world.tick_rate());
  ASSERT_TRUE(mob.target == known.target && mob.state == known.state &&
              mob.health == known.health && mob.action_delay == known.action_delay);
  ASSERT_LT(glm::distance(mob.at, replica_at), 0.01F);
  const Vec2 in_cell = flat(mob.at) - Vec2(known.cell.x, known.cell.z) * kCellSize;
  ASSERT_TRUE(std::min(in_cell.x, in_cell.y) > -0.05F &&
              std::max(in_cell.x, in_cell.y) < kCellSize + 0.05F);
  const Gait gait = mob.motion ? mob.motion->gait : Gait::still;
  const bool may_be_off_ground =
      mob.state == MobState::dead || gait == Gait::jump || gait == Gait::climb;
  ASSERT_TRUE(may_be_off_ground || random.cell_at(mob.at) == '.') << mob.at.x << " " << mob.at.z;
  if (mob.target == kNoEntity) return;
  const std::optional<EntityState> target = world.view(mob.target);
  ASSERT_TRUE(target && target->state != MobState::dead && !target->untargetable);
}

TEST(RandomWorlds, ObeyTheGrammarAndTellTheWholeTruth) {
  std::set<std::size_t> kinds_seen;
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    RandomWorld random(seed);
    World world(random.setup());
    std::map<Slot, Known> mobs;
    Frame frame;
    for (Tick tick = 0; tick < kTicks; ++tick) {
      world.step(random.next_commands(), frame);
      ASSERT_EQ(validate(world), std::vector<std::string>()) << "seed " << seed;
      for (const Event& event : frame.events) {
        kinds_seen.insert(event.body.index());
        if (event.subject != Subject::mob) continue;
        follow_targets(mobs[event.slot], event);
        follow_state(mobs[event.slot], event, tick);
        ASSERT_FALSE(HasFailure())
            << "seed " << seed << ", tick " << tick << ", " << kind_of(event);
      }
      for (const Crossing& crossing : frame.crossings) mobs[crossing.slot].cell = crossing;
      world.for_each_entity([&](const EntityState& view) {
        if (view.is_player || HasFailure()) return;
        compare(random, world, view, mobs[view.slot]);
        ASSERT_FALSE(HasFailure()) << "seed " << seed << ", tick " << tick << ", mob " << view.id;
      });
    }
  }
  EXPECT_EQ(kinds_seen.size(), std::variant_size_v<EventBody>);
}

TEST(RandomWorlds, CoverEveryTriggerSelectorAndAction) {
  std::set<std::string> missing{"if", "every", "skill"};
  missing.insert(kValueNames<RuleTrigger>.begin(), kValueNames<RuleTrigger>.end());
  missing.insert(kValueNames<Pool>.begin(), kValueNames<Pool>.end());
  missing.insert(kValueNames<Pick>.begin(), kValueNames<Pick>.end());
  for (std::size_t kind = 0; kind < RandomEncounters::kinds_of_action(); ++kind)
    missing.insert("action " + std::to_string(kind));
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    RandomWorld random(seed);
    World world(random.setup());
    Frame frame;
    for (int tick = 0; tick < kTicks; ++tick) {
      world.step(random.next_commands(), frame);
      for (const Event& event : frame.events) {
        const auto* say = std::get_if<event::Say>(&event.body);
        if (say != nullptr) missing.erase(say->text);
      }
    }
    for (const auto& [name, count] : world.state().agenda.counters) missing.erase(name);
  }
  EXPECT_EQ(missing, std::set<std::string>());
}

// Sight from first principles, in doubles, against every wall cell. Nothing where it is too close
// to call.
std::optional<bool> sees_by_brute_force(const RandomWorld& random, const World& world,
                                        const EntityState& mob, const EntityState& other) {
  constexpr float kMargin = 0.01F;
  const Vec3 offset = other.at - mob.at;
  const double distance = glm::length(offset);
  if (distance > mob.sight_radius + kMargin) return false;
  const double yaw = mob.yaw * M_PI / 180;
  const double off =
      std::acos(
          std::clamp((offset.x * std::sin(yaw) + offset.z * std::cos(yaw)) / distance, -1.0, 1.0)) *
      180 / M_PI;
  if (distance < kMargin || distance > mob.sight_radius - kMargin ||
      std::abs(off - mob.sight_angle / 2) < 0.1) {
    return std::nullopt;
  }
  if (off > mob.sight_angle / 2) return false;

  std::vector<Box> blockers;
  for (const Door& door : world.doors()) {
    if (!door.open) blockers.push_back(door.box);
  }
  const glm::ivec3 low = glm::max(glm::min(mob.at, other.at) - 1.F, 0.F);
  const glm::ivec3 high = glm::min(glm::max(mob.at, other.at) + 1.F, float{RandomWorld::kSide});
  for (int z = low.z; z <= high.z; ++z) {
    for (int x = low.x; x <= high.x; ++x) {
      if (random.rows()[z][x] == '@') blockers.push_back({Vec3(x, 0, z), Vec3(x + 1, 3, z + 1)});
    }
  }
  bool grazes = false;
  for (const Box& box : blockers) {
    const auto touches = [&](float grown) {
      return segment_enters({box.min - grown, box.max + grown}, raised(mob.at, 1.6F),
                            raised(other.at, 1.6F));
    };
    // A player may walk through walls, and inside one has no surface to be hidden by.
    if (segment_enters({box.min - kMargin, box.max + kMargin}, raised(other.at, 1),
                       raised(other.at, 2)))
      return std::nullopt;
    if (touches(-kMargin))
      return random.cell_at(mob.at) == '@' ? std::nullopt : std::optional(false);
    grazes |= touches(kMargin).has_value();
  }
  return grazes ? std::nullopt : std::optional(true);
}

FactionMask mask_of(const Rules& rules, Name faction, bool hostile) {
  const auto found = std::ranges::find(rules.factions, faction, &Faction::name);
  return hostile ? found->hostile
                 : faction_bit(static_cast<FactionIndex>(found - rules.factions.begin()));
}

TEST(RandomWorlds, SeeWhatBruteForceSees) {
  int sightings = 0;
  // Even seeds are fully lit, but for player 5.
  for (std::uint64_t seed = 2; seed <= seed_count(); seed += 2) {
    RandomWorld random(seed, 1, false);
    World world(random.setup());
    Frame frame;
    for (int tick = 0; tick < kTicks; ++tick) {
      world.step(random.next_commands(), frame);
      if (tick % 100 != 99) continue;
      std::vector<EntityState> all;
      world.for_each_entity([&](const EntityState& view) {
        if (view.state != MobState::dead) all.push_back(view);
      });
      for (const EntityState& mob : all) {
        if (mob.is_player || mob.type == MobType::dummy) continue;
        const std::vector<EntityId> visible = world.sight_of(mob.id)->visible;
        for (const EntityState& other : all) {
          if (other.id == 5 || other.id == mob.id || std::abs(other.at.x - mob.at.x) > 16) continue;
          const bool wanted =
              !other.untargetable && (mask_of(world.rules(), mob.faction, true) &
                                      mask_of(world.rules(), other.faction, false)) != 0;
          const std::optional<bool> truth =
              wanted ? sees_by_brute_force(random, world, mob, other) : false;
          if (!truth) continue;
          sightings += *truth ? 1 : 0;
          ASSERT_EQ(std::ranges::count(visible, other.id), *truth ? 1 : 0)
              << "seed " << seed << ", tick " << tick << ": " << mob.id << " and " << other.id;
        }
      }
    }
  }
  EXPECT_GT(sightings, 300);
}

TEST(ConeFilter, GivesTheBitsOfItsPlainTwinOnEveryInstructionSet) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random(7);
    for (int round = 0; round < 500; ++round) {
      // Whole numbers put many points exactly on the edges.
      const auto coordinate = [&] {
        return round % 2 == 0 ? random.between(-9, 9) : static_cast<float>(random.below(7)) - 3;
      };
      std::array<std::array<float, kConeBatch>, 4> axes{};
      for (auto& axis : axes) std::ranges::generate(axis, coordinate);
      const Cone cone{{coordinate(), 0, coordinate()},
                      direction_of(45.F * static_cast<float>(random.below(8))),
                      direction_of(45.F * static_cast<float>(random.below(5))).y,
                      25,
                      36};
      const ConePoints points{axes[0].data(), axes[1].data(), axes[2].data(),
                              1 + random.below(kConeBatch)};
      const ConeBits bits = filter_cone(cone, points, axes[3].data());
      ConeBits plain;
      for (std::size_t i = 0; i < points.count; ++i) {
        const Vec3 offset = Vec3(axes[0][i], axes[1][i], axes[2][i]) - cone.apex;
        const float square = length_squared(offset);
        ASSERT_EQ(axes[3][i], square);
        plain.in_range |= std::uint64_t{square <= cone.range_squared} << i;
        plain.in_cone |= std::uint64_t{square <= cone.radius_squared && cone.faces(offset, square)}
                         << i;
      }
      ASSERT_TRUE(bits.in_range == plain.in_range && bits.in_cone == plain.in_cone)
          << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace mobmind::testing
