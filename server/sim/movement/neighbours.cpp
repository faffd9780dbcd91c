#include "sim/movement/neighbours.h"

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A body that is higher or lower than this is on another floor, or in the air.
constexpr float kBodyHeight = 1.8F;

// This calls visit(slot, offset, touch) for each bystander within `gap` of touching, in any order.
template <class Visit>
void for_each_bystander(const WorldState& world, Vec3 at, float radius, float gap, Visit visit) {
  constexpr std::size_t kDensest = 192;
  for (const auto group : {Crowd::narrow, Crowd::wide}) {
    const float widest = std::min(world.widest_radius,
                                  group == Crowd::narrow ? Crowd::kWidestMember : limits::kRange);
    world.crowd.bystanders().for_each_near_unless_dense<kDensest>(
        at, radius + widest + gap, group, [&](Slot slot) {
          const Body& body = world.bodies[slot];
          const Vec3 offset = body.position_at(world.now) - at;
          const float touch = radius + world.radius_of(body);
          if (length_squared(flat(offset)) < squared(touch + gap) &&
              std::abs(offset.y) < kBodyHeight) {
            visit(slot, flat(offset), touch);
          }
        });
  }
}

// They are set a hair apart, so that two mobs on one spot part in opposite directions.
float hair_between(Slot own, Slot other) {
  return static_cast<float>(static_cast<std::int8_t>(other - own)) * 1e-5F;
}

// They are kept nearest first, because the grid's own order must not matter.
void find_bystanders(const Mob& mob, Neighbours& found, float gap) {
  constexpr std::size_t kMostBystanders = 10;
  const WorldState& world = mob.world;
  const auto precedence = [](const Neighbour& other) {
    return std::pair(length_squared(other.offset) - squared(other.touch), other.slot);
  };
  for_each_bystander(world, mob.at, mob.kind.radius, gap, [&](Slot slot, Vec2 offset, float touch) {
    if (slot == mob.slot) return;
    const Body& body = world.bodies[slot];
    const Vec2 velocity = world.course_of(body);
    std::size_t place = found.count;
    found.all[place] = {offset + hair_between(mob.slot, slot),
                        velocity,
                        touch,
                        slot,
                        body.is_player,
                        body.is_player || world.crowd.is_wide_and_holds_ground(slot)};
    for (; place > 0 && precedence(found.all[place]) < precedence(found.all[place - 1]); --place) {
      std::swap(found.all[place], found.all[place - 1]);
    }
    found.count = std::min(found.count + 1, kMostBystanders);
  });
}

}  // namespace

void find_neighbours(const Mob& mob, Neighbours& found, float gap) {
  find_bystanders(mob, found, gap);
  const float radius = mob.kind.radius;
  const Vec3 at = mob.at;
  const Slot own = mob.slot;
  std::size_t count = found.count;
  mob.world.crowd.for_each_around(
      at, radius + mob.world.player_radius + gap, [&](const Crowd::Member& other) {
        const Vec3 offset = other.at - at;
        const float touch = radius + other.radius;
        found.all[count] = {flat(offset) + hair_between(own, other.slot),
                            other.velocity_for(own),
                            touch,
                            other.slot,
                            false,
                            other.holds_ground};
        // There is no branch here, since it would be wrong half of the time.
        count += int{length_squared(offset) < squared(touch + gap)} & int{other.slot != own} &
                 int{count < Neighbours::kMost};
      });
  found.count = count;
}

bool is_occupied(const WorldState& world, Vec3 at, float radius) {
  bool occupied = false;
  for_each_bystander(world, at, radius, 0, [&](Slot, Vec2, float) { occupied = true; });
  return occupied;
}

}  // namespace mobmind
