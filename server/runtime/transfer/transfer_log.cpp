#include "runtime/transfer/transfer_log.h"

#include <fmt/core.h>

#include <utility>

#include "core/text.h"

namespace mobmind::runtime {

namespace {

constexpr std::size_t kKeptVerdicts = 16'384;

store::Verdict verdict_of(const store::Parcel& parcel, const CommandResult& result) {
  if (result.refusal == Refusal::none) return {.move = parcel.move, .id = result.id};
  return refusal_of(parcel.move, static_cast<WireRefusal>(result.refusal),
                    fmt::format("move_mob.{}: world {} refused the mob ({})", result.field,
                                quote(parcel.to), result.message));
}

}  // namespace

store::Verdict refusal_of(store::MoveId move, WireRefusal refusal, std::string message) {
  return {move, static_cast<std::uint32_t>(refusal), std::move(message)};
}

void Border::save(store::SavedMoves& saved) const {
  for (const auto& [move, parcel] : departed_) saved.departed.push_back(parcel);
  for (const store::MoveId move : verdict_order_) saved.verdicts.push_back(verdicts_.at(move));
}

void Border::restore(const store::SavedMoves& saved) {
  for (const store::Parcel& parcel : saved.departed) departed_[parcel.move] = parcel;
  for (const store::Verdict& verdict : saved.verdicts) remember(verdict);
}

void Border::take(const World& world, store::MoveStep step, bool has_room,
                  std::vector<Command>& sealed) {
  std::optional<Command> command;
  if (step.depart) {
    command = depart(world, *step.depart);
  } else if (step.arrive) {
    command = arrive(*step.arrive, has_room);
  } else if (step.settle) {
    command = come_back(world, *step.settle);
  }
  if (!command) return;
  open_.push_back({std::move(step), sealed.size()});
  sealed.push_back(std::move(*command));
}

std::optional<Command> Border::depart(const World& world, store::Parcel& parcel) {
  const std::optional<EntityState> view = world.view(parcel.mob);
  if (std::optional<std::string> packed = world.pack_mob(parcel.mob)) {
    parcel.arrival.mob = std::move(*packed);
    parcel.left_at = view->at;
    return command::Remove{parcel.mob};
  }
  const auto [refusal, cause] = !view             ? std::pair(WireRefusal::unknown_id, "unknown")
                                : view->is_player ? std::pair(WireRefusal::wrong_kind, "a player")
                                                  : std::pair(WireRefusal::dead, "dead");
  news_.failures.push_back(
      refusal_of(parcel.move, refusal, fmt::format("move_mob.mob: {} is {}", parcel.mob, cause)));
  return std::nullopt;
}

std::optional<Command> Border::arrive(const store::Parcel& parcel, bool has_room) {
  if (const auto earlier = verdicts_.find(parcel.move); earlier != verdicts_.end()) {
    news_.answers.emplace_back(parcel.from, earlier->second);
  } else if (!has_room) {
    answer(parcel, refusal_of(parcel.move, WireRefusal::limit,
                              fmt::format("move_mob.world: {} is full (--max-entities)",
                                          quote(parcel.to))));
  } else {
    return parcel.arrival;
  }
  return std::nullopt;
}

std::optional<Command> Border::come_back(const World& world, const store::Verdict& verdict) {
  const auto found = departed_.find(verdict.move);
  if (found == departed_.end()) return std::nullopt;
  if (verdict.refusal == 0) {
    departed_.erase(found);
    return std::nullopt;
  }
  const store::Parcel& parcel = found->second;
  const EntityId id = world.view(parcel.mob) ? kNoEntity : parcel.mob;
  return command::Admit{parcel.arrival.mob, id, parcel.left_at};
}

BorderNews Border::settle(const Frame& frame) {
  for (const auto& [step, place] : std::exchange(open_, {})) {
    const CommandResult& result = frame.results[place];
    const bool is_applied = result.refusal == Refusal::none;
    if (step.depart && is_applied) {
      news_.departed.push_back(departed_[step.depart->move] = *step.depart);
    } else if (step.depart) {
      news_.failures.push_back(
          refusal_of(step.depart->move, WireRefusal::unknown_id,
                     fmt::format("move_mob.mob: {} has just left", step.depart->mob)));
    } else if (step.arrive) {
      answer(*step.arrive, verdict_of(*step.arrive, result));
    } else if (is_applied) {
      departed_.erase(step.settle->move);
      news_.failures.push_back(*step.settle);
    } else if (const auto stuck = departed_.find(step.settle->move); stuck != departed_.end()) {
      // Neither world takes it just now. It goes round again rather than being lost.
      news_.departed.push_back(stuck->second);
    }
  }
  return std::exchange(news_, {});
}

void Border::answer(const store::Parcel& parcel, const store::Verdict& verdict) {
  remember(verdict);
  news_.answers.emplace_back(parcel.from, verdict);
}

void Border::remember(const store::Verdict& verdict) {
  if (verdicts_.try_emplace(verdict.move, verdict).second) verdict_order_.push_back(verdict.move);
  if (verdict_order_.size() <= kKeptVerdicts) return;
  verdicts_.erase(verdict_order_.front());
  verdict_order_.pop_front();
}

}  // namespace mobmind::runtime
