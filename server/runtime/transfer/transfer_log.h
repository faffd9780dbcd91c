#pragma once

#include <deque>
#include <map>

#include "runtime/wire/messages.h"
#include "sim/api/world.h"
#include "store/moves.h"

namespace mobmind::runtime {

// What a tick did at the border, for the Courier.
struct BorderNews {
  // They wait for a verdict.
  std::vector<store::Parcel> departed;
  // Each with the world that its parcel came from.
  std::vector<std::pair<std::string, store::Verdict>> answers;
  // Of this world's own moves that have failed.
  std::vector<store::Verdict> failures;
};

// The part of a gate that lets mobs leave and arrive. A mob that has left stays here, and so in
// every checkpoint, until the other world's verdict comes. That world remembers its verdicts, so a
// parcel can be sent any number of times.
class Border {
 public:
  void save(store::SavedMoves& saved) const;
  void restore(const store::SavedMoves& saved);

  // Adds at most one command to `sealed`. `has_room` is whether the world may take another mob.
  void take(const World& world, store::MoveStep step, bool has_room, std::vector<Command>& sealed);
  // After the step.
  BorderNews settle(const Frame& frame);

 private:
  struct Open {
    store::MoveStep step;
    // Among the sealed commands.
    std::size_t place = 0;
  };

  std::optional<Command> depart(const World& world, store::Parcel& parcel);
  std::optional<Command> arrive(const store::Parcel& parcel, bool has_room);
  std::optional<Command> come_back(const World& world, const store::Verdict& verdict);
  void answer(const store::Parcel& parcel, const store::Verdict& verdict);
  void remember(const store::Verdict& verdict);

  std::map<store::MoveId, store::Parcel> departed_;
  std::map<store::MoveId, store::Verdict> verdicts_;
  std::deque<store::MoveId> verdict_order_;

  // Of the tick in hand.
  std::vector<Open> open_;
  BorderNews news_;
};

store::Verdict refusal_of(store::MoveId move, WireRefusal refusal, std::string message);

}  // namespace mobmind::runtime
