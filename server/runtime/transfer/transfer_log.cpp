#include "runtime/transfer/transfer_log.h"

#include <fmt/core.h>

#include <utility>

#include "core/text.h"

namespace mobmind::runtime {

namespace {

constexpr std::size_t kKeptResults = 16'384;

store::TransferResult transfer_result(const store::MobTransfer& transfer,
                                      const CommandResult& result) {
  if (result.refusal == Refusal::none) return {.move = transfer.move, .id = result.id};
  return refusal_of(transfer.move, static_cast<WireRefusal>(result.refusal),
                    fmt::format("move_mob.{}: world {} refused the mob ({})", result.field,
                                quote(transfer.to), result.message));
}

}  // namespace

store::TransferResult refusal_of(store::MoveId move, WireRefusal refusal, std::string message) {
  return {move, static_cast<std::uint32_t>(refusal), std::move(message)};
}

void TransferLog::save(store::SavedMoves& saved) const {
  for (const auto& [move, transfer] : departed_) saved.departed.push_back(transfer);
  for (const store::MoveId move : result_order_) saved.verdicts.push_back(results_.at(move));
}

void TransferLog::restore(const store::SavedMoves& saved) {
  for (const store::MobTransfer& transfer : saved.departed) departed_[transfer.move] = transfer;
  for (const store::TransferResult& result : saved.verdicts) remember(result);
}

void TransferLog::take(const World& world, store::MoveStep step, bool has_room,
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

std::optional<Command> TransferLog::depart(const World& world, store::MobTransfer& transfer) {
  const std::optional<EntityState> view = world.view(transfer.mob);
  if (std::optional<std::string> packed = world.pack_mob(transfer.mob)) {
    transfer.arrival.mob = std::move(*packed);
    transfer.left_at = view->at;
    return command::Remove{transfer.mob};
  }
  const auto [refusal, cause] = !view             ? std::pair(WireRefusal::unknown_id, "unknown")
                                : view->is_player ? std::pair(WireRefusal::wrong_kind, "a player")
                                                  : std::pair(WireRefusal::dead, "dead");
  news_.failures.push_back(refusal_of(transfer.move, refusal,
                                      fmt::format("move_mob.mob: {} is {}", transfer.mob, cause)));
  return std::nullopt;
}

std::optional<Command> TransferLog::arrive(const store::MobTransfer& transfer, bool has_room) {
  if (const auto earlier = results_.find(transfer.move); earlier != results_.end()) {
    news_.answers.emplace_back(transfer.from, earlier->second);
  } else if (!has_room) {
    answer(transfer, refusal_of(transfer.move, WireRefusal::limit,
                                fmt::format("move_mob.world: {} is full (--max-entities)",
                                            quote(transfer.to))));
  } else {
    return transfer.arrival;
  }
  return std::nullopt;
}

std::optional<Command> TransferLog::come_back(const World& world,
                                              const store::TransferResult& result) {
  const auto found = departed_.find(result.move);
  if (found == departed_.end()) return std::nullopt;
  if (result.refusal == 0) {
    departed_.erase(found);
    return std::nullopt;
  }
  const store::MobTransfer& transfer = found->second;
  const EntityId id = world.view(transfer.mob) ? kNoEntity : transfer.mob;
  return command::Admit{transfer.arrival.mob, id, transfer.left_at, {}, true};
}

TransferNews TransferLog::settle(const Frame& frame) {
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
      answer(*step.arrive, transfer_result(*step.arrive, result));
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

void TransferLog::answer(const store::MobTransfer& transfer, const store::TransferResult& result) {
  remember(result);
  news_.answers.emplace_back(transfer.from, result);
}

void TransferLog::remember(const store::TransferResult& result) {
  if (results_.try_emplace(result.move, result).second) result_order_.push_back(result.move);
  if (result_order_.size() <= kKeptResults) return;
  results_.erase(result_order_.front());
  result_order_.pop_front();
}

}  // namespace mobmind::runtime
