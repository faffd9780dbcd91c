// What the events add up to must be what the world says of itself, in every field that clients
// hold.

#include <gtest/gtest.h>

#include <map>

#include "sim/api/fixture_state.h"
#include "sim/event_text.h"
#include "sim/random_world.h"

namespace mobmind::testing {
namespace {

class HeldState {
 public:
  explicit HeldState(int tick_rate) : tick_rate_(tick_rate) {}

  HeldState(int tick_rate, const FullState& full) : tick_rate_(tick_rate) {
    for (const EntityState& entity : full.entities) entities_[entity.id] = entity;
    apply(full.frame);
  }

  void apply(const Frame& frame) {
    for (const Event& event : frame.events) {
      if (const std::optional<FixtureState> fixture = fixture_in(event.body)) {
        fixtures_[fixture->key] = bytes_of(Event(kNoEntity, kNoSlot, Subject::world, event.body));
        if (!fixture->present) fixtures_.erase(fixture->key);
      } else if (event.subject != Subject::world) {
        apply_event(entities_[event.entity], event, frame.tick, tick_rate_);
        if (entities_[event.entity].id == kNoEntity) entities_.erase(event.entity);
      }
    }
  }

  void expect_to_be(const FullState& full) const {
    EXPECT_TRUE(fixtures_ == HeldState(tick_rate_, {.frame = full.frame}).fixtures_);
    ASSERT_EQ(entities_.size(), full.entities.size());
    for (const EntityState& real : full.entities) {
      EntityState held = state_at(entities_.at(real.id), full.frame.tick, tick_rate_);
      forgive_turning(held, real);
      [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        const auto& names = kFieldNames<EntityState>;
        const std::array agreed{
            agree(std::get<Index>(held.fields()), std::get<Index>(real.fields()))...};
        const auto wrong = std::ranges::find(agreed, false);
        ASSERT_TRUE(wrong == agreed.end()) << names[wrong - agreed.begin()] << " of " << real.id;
      }
      (std::make_index_sequence<kFieldNames<EntityState>.size()>());
    }
  }

 private:
  // The world turns mobs in whole ticks, so the protocol promises no exact yaw around a turn.
  void forgive_turning(EntityState& held, const EntityState& real) const {
    const float slack = 0.1F + 2 * real.turn_rate / static_cast<float>(tick_rate_);
    for (const auto yaw : {&EntityState::yaw, &EntityState::turning_to}) {
      if (real.is_steering() || std::abs(yaw_between(held.*yaw, real.*yaw)) <= slack) {
        held.*yaw = real.*yaw;
      }
    }
  }

  template <class Field>
  static bool agree(const Field& held, const Field& real) {
    if constexpr (std::is_same_v<Field, Vec3>) {
      return glm::distance(held, real) < 0.01F;
    } else if constexpr (std::is_same_v<Field, decltype(EntityState::motion)>) {
      return held && real ? bytes_of(Event(1, 0, Subject::mob, *held)) ==
                                bytes_of(Event(1, 0, Subject::mob, *real))
                          : held == real;
    } else {
      return held == real;
    }
  }

  int tick_rate_;
  std::map<EntityId, EntityState> entities_;
  std::map<FixtureKey, std::string> fixtures_;
};

TEST(HeldState, FollowsFromTheEventsAloneOrFromAFullStateAndLaterEvents) {
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    RandomWorld random(seed);
    World world(random.setup());
    HeldState from_the_start(world.tick_rate());
    HeldState from_a_full_state(world.tick_rate());
    Frame frame;
    for (Tick tick = 0; tick < 300; ++tick) {
      world.step(random.next_commands(), frame);
      from_the_start.apply(frame);
      from_a_full_state.apply(frame);
      if (tick % 10 != 0) continue;
      const FullState full = world.full_state();
      from_the_start.expect_to_be(full);
      from_a_full_state.expect_to_be(full);
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", tick " << tick;
      from_a_full_state = HeldState(world.tick_rate(), full);
    }
  }
}

}  // namespace
}  // namespace mobmind::testing
