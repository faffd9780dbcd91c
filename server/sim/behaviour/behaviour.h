#pragma once

// This block decides what a mob wants to do: its state, its routine and its tactic in a fight.

#include <memory>
#include <string>
#include <string_view>

#include "sim/api/events.h"
#include "sim/behaviour/intent.h"
#include "sim/combat/skills.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"
#include "sim/movement/movement.h"

namespace mobmind {

MOBMIND_ENUM(OrderKind, move, follow, attack, seek)

struct Order {
  OrderKind kind = OrderKind::move;
  Vec3 to{0};
  std::optional<float> speed;
  Handle leader;
  std::string tag;
  // A rule gave it as a part of a fight, so the mob remembers its foe meanwhile.
  bool is_part_of_fight = false;
};
MOBMIND_SAVED(Order, kind, to, speed, leader, tag, is_part_of_fight)

// This is how far a mob has got in going to the nearest thing with a tag.
enum class SeekState : std::uint8_t { none, choosing, going, done, impossible };

// A mob has been told to flee, and does so until `ends`.
struct Flight {
  Tick ends = 0;
  Handle foe;
  Vec3 danger{0};
  // It runs to this friend, and calls for help there.
  Handle helper;
};
MOBMIND_SAVED(Flight, ends, foe, danger, helper)

// A searcher has taken this place, so others look elsewhere until then.
struct SearchClaim {
  Vec3 at{0};
  Tick until = 0;
};
MOBMIND_SAVED(SearchClaim, at, until)

// Only some mobs need these. They are kept apart so that a million guards stay small.
struct Extras {
  std::optional<Order> order;
  std::shared_ptr<const Route> route;
  std::uint32_t stop = 0;
  bool walks_back = false;
  EntityId leader = kNoEntity;

  SeekState seek = SeekState::none;
  std::string sought_tag;
  std::uint64_t thing = 0;
  Tick seek_retry = 0;
  // Having reached a thing, it fights on, and does not seek again before this.
  Tick seek_again = 0;

  // It has fled from this one, and does not walk back to it.
  Handle feared;
  // It has been asked to make way, and keeps out of it until then.
  WayAsked way_asked;
  std::optional<Vec3> aside;
  Tick aside_until = 0;
  // It has come to the last stop of a route that is walked once.
  bool has_finished_route = false;
  bool has_reached_order = false;
  // It keeps this far to the right of its leader and this far behind.
  std::optional<Vec2> formation_place;
  std::vector<WaitingCast> casts;
  std::optional<Flight> flight;
  // It searches round this spot, and may leave the place where it stands at the tick.
  Vec3 search_centre{0};
  Tick search_moves_on = 0;
  // Its search ends then, counted from when it first arrived.
  Tick search_ends = kNever;
};
MOBMIND_SAVED(Extras, order, route, stop, walks_back, leader, seek, sought_tag, thing, seek_retry,
              seek_again, feared, way_asked, aside, aside_until, has_finished_route,
              has_reached_order, formation_place, casts, flight, search_centre, search_moves_on,
              search_ends)

struct Behaviour {
  MobState state = MobState::idle;
  Tactic tactic = Tactic::simple;
  // This is the reason for its latest decision in a fight, which explanations report.
  Motive motive = Motive::none;
  // These say whether it has yet to reach `destination`, and whether `wait_until` is running.
  bool has_destination = false;
  bool is_waiting = false;
  // It has been in a fight since it was last at home.
  bool has_fought = false;
  // It has passed over this many targets in a row for want of a path.
  std::uint8_t targets_shunned = 0;
  // This is the index of the tactic rule in force, or -1.
  std::int16_t rule = -1;
  // A guard stands here and a wanderer stays near. Any other mob left its routine here.
  Vec3 home{0};
  float home_yaw = 0;
  Vec3 destination{0};
  // This keeps the fraction of a tick, so that a patrol keeps time at any tick rate.
  double wait_until = 0;
  Tick aggression_until = 0;
  Tick no_path_since = kNever;
  // It has found no way home, or to its leader, since then.
  Tick stranded_since = kNever;
  Tick tactic_held_until = 0;
  // An archer that had to close in for a clear shot does not back out of it again before this.
  Tick stands_until = 0;
  std::unique_ptr<Extras> extras;

  Extras& edit_extras() { return *(extras ? extras : extras = std::make_unique<Extras>()); }
  const Order* order() const { return extras && extras->order ? &*extras->order : nullptr; }
  // The present fight began then, and it lasts through a search.
  Tick fight_began = kNever;
  // Its windup is not aimed to follow its target, so it does not turn.
  bool holds_its_aim = false;
};
MOBMIND_SAVED(Behaviour, state, tactic, motive, has_destination, is_waiting, has_fought,
              targets_shunned, rule, home, home_yaw, destination, wait_until, aggression_until,
              no_path_since, stranded_since, tactic_held_until, stands_until, extras, fight_began,
              holds_its_aim)

// These two are the block's part of the portable state.
struct SavedOrder {
  OrderKind kind = OrderKind::move;
  Vec3 to{0};
  std::optional<float> speed;
  // This is the leader or the target.
  EntityId whom = kNoEntity;
  std::string tag;
  bool is_part_of_fight = false;
  MOBMIND_FIELDS(kind, to, speed, whom, tag, is_part_of_fight)
};

struct SavedDuties {
  // This is an index into the saved world's routes.
  std::optional<std::uint32_t> route;
  std::uint32_t stop = 0;
  bool walks_back = false;
  EntityId leader = kNoEntity;
  std::optional<SavedOrder> order;
  bool has_finished_route = false;
  MOBMIND_FIELDS(route, stop, walks_back, leader, order, has_finished_route)
};

// behaviour.cpp
void behave(Mob& mob);
void set_state(Mob& mob, MobState state);
bool is_at_rest(MobState state);
// This returns true once it is as near as it can get, which is at once if it never moves.
bool travel_to(Mob& mob, const Goal& goal);

// routine.cpp
// This says what it does at rest: a route makes a guard patrol, and a leader makes it follow.
RestBehaviour routine_of(const Behaviour& behaviour, const ResolvedArchetype& kind);
MobState rest_state_of(RestBehaviour routine);
void keep_routine(Mob& mob);
// The one in the way steps aside for a while, if it is at rest and can walk.
void stand_aside(WorldState& world, const WayAsked& asked);

// following.cpp
// This returns whether the mob is with its leader.
bool follow(Mob& mob, const Body& leader);
// This returns null unless it follows someone who is in the world.
const Body* leader_of(const Mob& mob);
void set_leader(WorldState& world, Slot slot, EntityId leader);
// One of the followers of a leader who is dying or leaving takes over its route and the rest.
void hand_over_route(WorldState& world, Slot leader);

// search.cpp
void begin_search(Mob& mob, Vec3 at);
void search(Mob& mob);
// This sends the searcher to a place that nobody else has taken, if there is one.
void grant_search_place(WorldState& world, Slot slot);

// ending.cpp
void consider_giving_up(Mob& mob);
void go_home(Mob& mob);
void give_up(Mob& mob, Reason reason);
// A fight is over once the mob has no foe left, or has stopped searching for them.
void consider_fight_over(Mob& mob);
// This returns whether it has been without a way for so long. It must be asked at each think.
bool is_stranded(Mob& mob, float seconds);

// fight.cpp
// This chooses a tactic, asks it for an intent, and carries that out.
void fight(Mob& mob);

// escape.cpp
// The mob makes for reachable ground at least this far from the danger.
// One that backs off keeps facing the danger, and one that keeps aim also keeps a line to it.
void keep_away(Mob& mob, Vec3 danger, float distance, Move how);
// The mob remembers its foe while its back is turned, and for as long as the way back takes.
void keep_in_mind(Mob& mob, Handle foe, Vec3 at);
// This returns whether fear, or a `flee` command, has the mob running.
bool take_flight(Mob& mob);

// seek.cpp
// This returns false if there is no such thing within reach.
bool run_seek(Mob& mob, std::string_view tag);
void drop_seek(Behaviour& behaviour);
void settle_seek(Mob& mob, const Thing* thing);

// This is the block's hook for a death or a removal.
void shut_down_behaviour(Mob& mob);

}  // namespace mobmind
