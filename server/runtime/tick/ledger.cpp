#include "runtime/tick/ledger.h"

#include <algorithm>

namespace mobmind::runtime {

Ledger::Ledger(std::size_t kept_results, const store::SavedHost& saved)
    : kept_results_(kept_results), last_sequence_(saved.last_sequence) {
  for (const Run& run : saved.results) {
    if (run.refusal < kValueNames<WireRefusal>.size()) runs_.push_back(run);
    if (runs_.size() > kept_results_) runs_.pop_front();
  }
}

void Ledger::save(store::SavedHost& saved) const {
  saved.last_sequence = last_sequence_;
  saved.results.assign(runs_.begin(), runs_.end());
}

void Ledger::open(std::uint64_t sequence) {
  last_sequence_ = sequence;
  open_.push_back(sequence);
}

void Ledger::record(const NumberedResult& numbered) {
  if (!open_.empty() && open_.front() == numbered.sequence) open_.pop_front();
  last_sequence_ = std::max(last_sequence_, numbered.sequence);
  const auto next = runs_.begin() + (run_after(numbered.sequence) - runs_.cbegin());
  if (next != runs_.begin() && numbered.refusal == WireRefusal::none && numbered.refused.empty()) {
    Run& run = *std::prev(next);
    if (run.last + 1 == numbered.sequence && run.refusal == 0 && run.tick == numbered.tick &&
        run.id == numbered.id && run.refused.empty()) {
      run.last = numbered.sequence;
      return;
    }
  }
  Run& added =
      *runs_.insert(next, {numbered.sequence, numbered.sequence, numbered.id, numbered.tick,
                           static_cast<std::uint32_t>(numbered.refusal), numbered.message});
  for (const auto& [index, id, refusal, message] : numbered.refused) {
    added.refused.push_back({index, id, static_cast<std::uint32_t>(refusal), message});
  }
  if (runs_.size() > kept_results_) runs_.pop_front();
}

std::optional<NumberedResult> Ledger::recall(std::uint64_t sequence) const {
  if (std::binary_search(open_.begin(), open_.end(), sequence)) return std::nullopt;
  const auto next = run_after(sequence);
  if (next == runs_.begin() || std::prev(next)->last < sequence) {
    return NumberedResult{
        sequence, WireRefusal::forgotten,
        "this number is not above the host's last one, and no result is kept for it"};
  }
  const Run& run = *std::prev(next);
  NumberedResult result{sequence, static_cast<WireRefusal>(run.refusal), run.message, run.tick,
                        run.id};
  for (const auto& [index, id, refusal, message] : run.refused) {
    result.refused.push_back({index, id, static_cast<WireRefusal>(refusal), message});
  }
  return result;
}

std::deque<Ledger::Run>::const_iterator Ledger::run_after(std::uint64_t sequence) const {
  if (runs_.empty() || runs_.back().first <= sequence) return runs_.end();
  return std::upper_bound(runs_.begin(), runs_.end(), sequence,
                          [](std::uint64_t number, const Run& run) { return number < run.first; });
}

}  // namespace mobmind::runtime
