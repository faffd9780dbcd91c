#pragma once

#include <deque>
#include <random>

#include "load/audience.h"
#include "party.h"

namespace mobmind::sample {

// This says whether a point lies in the mob's sight cone at that tick, walls aside.
bool is_in_cone(const Entity& mob, double tick, Vec3 point);

// These are extra players that measure reaction time. Each waits untargetable near some mobs, with
// its own thin client. At a time fixed in advance it steps into the cone of one that has no target,
// and the clock runs from that time, however late the tester or the server is, until target_found
// comes.
class Probes {
 public:
  Probes(Loop& loop, Options options, Client& host, Party& party, Tally& tally,
         double timeout_seconds);

  void add(EntityId player);
  // This returns when it next needs a call.
  Clock::time_point update(Clock::time_point now);
  // This counts the probes that are still waiting too long, and removes the players.
  void finish(Clock::time_point now);

 private:
  enum class Stage { away, travelling, looking, confirming, ready, in_view };

  struct Probe {
    Probe(Loop& loop, const Options& options, Tally& tally, std::string name)
        : meter(tally, std::move(name)), client(loop, options) {}

    Meter meter;
    Client client;
    EntityId player = 0;
    Stage stage = Stage::away;
    // Answers to an earlier round's commands and queries are ignored.
    std::uint64_t round = 0;
    Clock::time_point due;
    // Its client shows the new place from this tick.
    Tick arrival_tick = 0;
    EntityId mob = 0;
    Vec3 spot;
    std::vector<EntityId> mobs_tried;
  };

  void advance(Probe& probe, Clock::time_point now);
  void travel(Probe& probe, Clock::time_point now);
  void choose_mob(Probe& probe, Clock::time_point now);
  void confirm_sight(Probe& probe, Vec3 mob_at);
  void step(Probe& probe);
  void check_mob(Probe& probe);
  void conclude(Probe& probe, std::uint64_t ProbeCounts::*outcome);

  Loop& loop_;
  Options options_;
  Client& host_;
  Party& party_;
  Tally& tally_;
  Clock::duration timeout_;
  std::mt19937_64 random_{1};
  std::deque<Probe> probes_;
};

}  // namespace mobmind::sample
