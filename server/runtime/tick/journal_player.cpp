#include "runtime/tick/journal_player.h"

#include "content/loading/world_loader.h"

namespace mobmind::runtime {

Reload read_reload(const WorldTexts& texts, const Level& level) {
  if (texts.empty()) return {};
  return {read_kept_rules(texts, level), std::make_shared<const WorldTexts>(texts)};
}

JournalPlayer::JournalPlayer(store::RecordingReader& reader, std::shared_ptr<Simulation> simulation,
                             const store::Header& header, Options options)
    : reader_(reader),
      simulation_(std::move(simulation)),
      options_(std::move(options)),
      block_{header},
      next_tick_(header.end_tick) {}

bool JournalPlayer::has_tick() {
  if (is_tick_ready_ || has_ended_) return is_tick_ready_;
  try {
    is_tick_ready_ = find_tick();
  } catch (const std::runtime_error& error) {
    if (!options_.on_error) throw;
    options_.on_error(error.what());
  }
  has_ended_ = !is_tick_ready_;
  if (has_ended_) options_.on_end();
  return is_tick_ready_;
}

// It puts the next tick's inputs in the gate.
bool JournalPlayer::find_tick() {
  while (next_tick_ == block_.header.end_tick) {
    check_hash();
    if (!take_block()) return false;
  }
  if (next_tick_ > options_.last_tick) return false;
  if (next_inputs_ < block_.ticks.size() && block_.ticks[next_inputs_].tick == next_tick_) {
    for (store::Input& input : block_.ticks[next_inputs_++].inputs) push(input);
  }
  return true;
}

bool JournalPlayer::take_block() {
  std::optional<store::Block> block = reader_.next_block();
  if (!block && !(has_diverged_ && options_.ends_when_diverged) && reader_.follow()) {
    block = reader_.next_block();
  }
  if (!block) return false;
  block_ = std::move(*block);
  next_inputs_ = 0;
  Gate& gate = simulation_->gate();
  for (const store::NewHost& host : block_.hosts) gate.meet(host);
  for (store::OutcomeChanges& changes : block_.outcomes)
    simulation_->outcomes().apply(std::move(changes));
  if (!block_.ticks.empty()) gate.set_max_entities(block_.max_entities);
  return true;
}

void JournalPlayer::push(store::Input& input) {
  Gate& gate = simulation_->gate();
  if (input.command) {
    gate.push({input.host, input.sequence, std::move(*input.command)});
  } else if (input.presence) {
    gate.push({.host = input.host, .what = *input.presence});
  } else if (!input.move.empty()) {
    gate.push(input_of(std::move(input.move.front())));
  } else if (!input.reload.empty() && options_.has_same_content) {
    gate.push({.what = read_reload(input.reload, simulation_->world().level())});
  }
}

void JournalPlayer::step(Frame& frame) {
  const Settled settled = simulation_->step(frame, simulation_->gate().mark());
  for (const HostResult& result : settled.results) {
    ++commands_;
    if (result.numbered.refusal != WireRefusal::none) ++refused_commands_;
  }
  ++next_tick_;
  is_tick_ready_ = false;
}

void JournalPlayer::check_hash() {
  if (!block_.header.state_hash || !options_.has_same_content || has_diverged_) return;
  ++checked_hashes_;
  has_diverged_ = *block_.header.state_hash != simulation_->world().state_hash();
  if (has_diverged_) options_.on_diverged(next_tick_ - 1);
}

}  // namespace mobmind::runtime
