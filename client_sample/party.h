#pragma once

#include <random>
#include <unordered_map>

#include "program.h"

namespace mobmind::sample {

// These are bot players on one host connection. Each walks a real path to the front of a mob,
// trades a few blows if it is attacked, and goes on to another. They have no health, so they never
// die.
class Party {
 public:
  // This is where an enemy was first seen. Following every mob's moves would cost too much in a
  // large world.
  struct Lair {
    EntityId mob = 0;
    Vec3 at;
    float yaw = 0;
    float sight_radius = 0;
    bool has_target = false;
  };

  struct Counts {
    std::uint64_t paths = 0;
    std::uint64_t blows = 0;
    std::uint64_t kills = 0;
    std::uint64_t refusals = 0;
  };

  // This is what its connection needs.
  static Options host_options(Options options);

  // This takes over the host's on_event. The party must outlive the last poll.
  Party(Client& host, const PartyFlags& flags);

  // Call it once the host is synced. Ids from id_of(flags.players) on are free for other uses.
  void choose_ids();
  EntityId id_of(std::size_t index) const { return first_id_ + index; }
  // This lets bots join until there are so many.
  void grow_to(std::size_t count);
  // This moves the bots if an update is due, and returns how late it was. Throws Failure if the
  // server refuses the players.
  std::optional<Clock::duration> update(Clock::time_point now);
  Clock::time_point next_update() const { return next_update_; }
  // This removes the bots, and polls until the server has done so.
  void leave(Loop& loop);

  std::size_t walking() const;
  const Counts& counts() const { return counts_; }
  // This gives null in a world without enemies.
  const Lair* random_lair();
  // This is one whose mob has no target, if a few draws find one.
  const Lair* quiet_lair();

 private:
  enum class Activity { homeless, asking, resting, walking, fighting };

  struct Bot {
    EntityId id = 0;
    Activity activity = Activity::homeless;
    bool is_placed = false;
    Vec3 at;
    float yaw = 0;
    // These are in reverse, so that the next corner is last.
    std::vector<Vec3> corners;
    int dead_ends = 0;
    EntityId foe = 0;
    int blows_left = 0;
    // This is the time of the rest, or until the next blow.
    Clock::time_point wait_until;
    Clock::time_point peace_until;
  };

  void notice(const wire::Event& event);
  template <class Body>
  void note_lair(EntityId mob, const Body& body);
  void forget_lair(EntityId mob);
  void note_target(EntityId mob, bool has_target);
  void provoke(EntityId player, EntityId mob);

  Vec3 act(Bot& bot, Clock::time_point now, float seconds);
  void find_start(Bot& bot);
  void find_route(Bot& bot);
  void ask_path(Bot& bot, Vec3 goal);
  void rest(Bot& bot, double seconds);
  Vec3 walk(Bot& bot, float seconds);
  void strike(Bot& bot, Clock::time_point now);
  void send_updates(std::vector<PlayerUpdate> updates);

  Client& host_;
  PartyFlags flags_;
  std::mt19937_64 random_;
  EntityId first_id_ = 0;
  EntityId greatest_id_seen_ = 0;
  // This is reserved in full, so that callbacks can hold references.
  std::vector<Bot> bots_;
  std::vector<Lair> lairs_;
  std::unordered_map<EntityId, std::size_t> lair_of_;
  Clock::time_point next_update_ = Clock::now();
  Clock::time_point last_update_ = Clock::now();
  std::size_t updates_in_flight_ = 0;
  std::string fatal_refusal_;
  Counts counts_;
};

}  // namespace mobmind::sample
