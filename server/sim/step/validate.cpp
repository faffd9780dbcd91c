// This checks what must hold between two ticks. The indices repeat what the blocks say, so each is
// compared with its source.

#include <fmt/core.h>

#include <bit>

#include "sim/entities/state.h"

namespace mobmind {

namespace {

class Validator {
 public:
  explicit Validator(const WorldState& world) : world_(world) {}

  std::vector<std::string> run() {
    std::size_t present = 0;
    std::array<std::uint32_t, kValueNames<Rate>.size()> by_rate{};
    for (slot_ = 0; slot_ < world_.bodies.size(); ++slot_) {
      const Body& body = world_.bodies[slot_];
      if (body.life == Life::gone) continue;
      ++present;
      check_entity(body);
      check_hunters();
      if (body.is_player) continue;
      ++by_rate[static_cast<std::size_t>(world_.think_schedules[slot_].rate)];
      check_mob(body);
    }
    slot_ = kNoSlot;
    expect(present == world_.slots_by_id.size(), "the index by id holds someone who has gone");
    expect(present + world_.free_slots.size() + world_.vacated_slots.size() == world_.bodies.size(),
           "a slot is neither used nor free");
    expect(by_rate == world_.mobs_by_rate, "the counts by rate are wrong");
    expect(world_.hits.empty() && world_.deaths.dying.empty(), "a hit or a death is unanswered");
    return std::move(faults_);
  }

 private:
  void expect(bool holds, const char* fault) {
    if (holds) return;
    const EntityId id = slot_ != kNoSlot ? world_.bodies[slot_].id : kNoEntity;
    faults_.push_back(fmt::format("tick {}, entity {}: {}", world_.now, id, fault));
  }

  void check_entity(const Body& body) {
    const Stats& stats = world_.stats[slot_];
    const Vec3 at = body.position_at(world_.now);
    expect(world_.handle_for(body.id).slot == slot_, "its id leads elsewhere");
    expect(std::isfinite(at.x + at.y + at.z + body.facing.yaw), "its pose is not finite");
    expect(stats.health >= 0 && stats.health <= stats.max_health, "its health is out of range");
    expect(stats.effects.empty() || stats.listed_as_affected, "its effects would never end");
    expect(!body.is_player || world_.players[body.index].slot == slot_, "it is not in `players`");
    int filed = 0;
    world_.grid.for_each_in(world_.grid.index_of(world_.grid.cell_of(slot_)),
                            Groups{1} << group_of(body),
                            [&](Slot other) { filed += other == slot_ ? 1 : 0; });
    expect(filed == (body.stands() ? 1 : 0), "the grid must hold exactly the living");
  }

  void check_hunters() {
    int places = 0;
    for (Slot hunter = world_.target_links[slot_].first_hunter; hunter != kNoSlot;
         hunter = world_.target_links[hunter].next) {
      expect(world_.senses[hunter].target.slot == slot_, "one of its hunters targets another");
      places += world_.attack_slots[hunter].held ? 1 : 0;
    }
    if (const Rings* rings = world_.attack_slots[slot_].rings.get()) {
      for (const std::uint64_t ring : rings->taken) places -= std::popcount(ring);
    }
    expect(places == 0, "the places round it are not those that its hunters hold");
  }

  void check_mob(const Body& body) {
    const Senses& senses = world_.senses[slot_];
    const ThinkSchedule& timing = world_.think_schedules[slot_];
    const Movement& movement = world_.movements[slot_];
    const Tick think = world_.schedule.thinks.booking(slot_);
    const Tick motion = world_.schedule.motions.booking(slot_);
    const bool moves = movement.travel == Travel::moving && !world_.kind_of(slot_).moved_by_host;
    expect((world_.behaviours[slot_].state == MobState::dead) == !body.stands(),
           "its state and its life disagree");
    expect(world_.id_of(senses.target) == senses.target_id, "its target has gone");
    expect(world_.target_links[slot_].prey == senses.target.slot, "it is not its target's hunter");
    expect(think > world_.now && motion > world_.now, "it is booked for a tick that has passed");
    expect(moves == (motion != kNever), "exactly those who move have a motion booked");
    expect(!moves || movement.leg + 1 < movement.path.size(), "it moves beyond its path");
    expect(!timing.asleep || !senses.target, "it sleeps with a target");
    expect(!body.stands() || think <= std::min(timing.next_look, timing.next_timer),
           "it would miss a look or a timer");
  }

  const WorldState& world_;
  Slot slot_ = kNoSlot;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> validate(const World& world) { return Validator(world.state()).run(); }

}  // namespace mobmind
