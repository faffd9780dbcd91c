#include "runtime/tick/ledger.h"

#include <algorithm>

namespace mobmind::runtime {

Ledger::Ledger(std::size_t kept_results, const store::SavedHost& saved)
    : kept_results_(kept_results), last_sequence_(saved.last_sequence) {
  for (const store::SavedResults& results : saved.results) {
    if (results.refusal >= kValueNames<WireRefusal>.size()) continue;
    Run run{results.first, results.last, results.id, results.tick,
            static_cast<WireRefusal>(results.refusal)};
    if (!results.message.empty()) run.message = std::make_unique<std::string>(results.message);
    runs_.push_back(std::move(run));
    if (runs_.size() > kept_results_) runs_.pop_front();
  }
}

void Ledger::save(store::SavedHost& saved) const {
  saved.last_sequence = last_sequence_;
  for (const Run& run : runs_) {
    saved.results.push_back({run.first, run.last, run.id, run.tick,
                             static_cast<std::uint32_t>(run.refusal),
                             run.message ? *run.message : ""});
  }
}

void Ledger::open(std::uint64_t sequence) {
  last_sequence_ = sequence;
  open_.push_back(sequence);
}

void Ledger::record(const NumberedResult& numbered) {
  if (!open_.empty() && open_.front() == numbered.sequence) open_.pop_front();
  last_sequence_ = std::max(last_sequence_, numbered.sequence);
  const auto next = runs_.begin() + (run_after(numbered.sequence) - runs_.cbegin());
  if (next != runs_.begin() && numbered.refusal == WireRefusal::none) {
    Run& run = *std::prev(next);
    if (run.last + 1 == numbered.sequence && run.refusal == WireRefusal::none &&
        run.tick == numbered.tick && run.id == numbered.id) {
      run.last = numbered.sequence;
      return;
    }
  }
  Run run{numbered.sequence, numbered.sequence, numbered.id, numbered.tick, numbered.refusal};
  if (!numbered.message.empty()) run.message = std::make_unique<std::string>(numbered.message);
  runs_.insert(next, std::move(run));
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
  return NumberedResult{sequence, run.refusal, run.message ? *run.message : "", run.tick, run.id};
}

std::deque<Ledger::Run>::const_iterator Ledger::run_after(std::uint64_t sequence) const {
  if (runs_.empty() || runs_.back().first <= sequence) return runs_.end();
  return std::upper_bound(runs_.begin(), runs_.end(), sequence,
                          [](std::uint64_t number, const Run& run) { return number < run.first; });
}

}  // namespace mobmind::runtime
