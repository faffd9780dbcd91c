#include "runtime/worlds/recovery.h"

#include <fmt/core.h>

#include "content/loading/world_loader.h"
#include "core/text.h"

namespace mobmind::runtime {

namespace {

template <class Item>
bool keeps_names(const std::vector<Item>& before, const std::vector<Item>& after) {
  return std::ranges::all_of(before, [&](const Item& item) {
    return std::ranges::find(after, item.name, &Item::name) != after.end();
  });
}

}  // namespace

Recovery::Recovery(const Context& context, const Workers& workers, std::string name,
                   store::RecordingReader reader, store::Checkpoint checkpoint,
                   std::shared_ptr<const LoadedWorld> source, Reload reload)
    : context_(context),
      workers_(workers),
      name_(std::move(name)),
      reader_(std::move(reader)),
      source_(std::move(source)),
      reload_(std::move(reload)),
      template_name_(checkpoint.template_name),
      was_stepped_(checkpoint.stepped),
      first_tick_(checkpoint.header.end_tick) {
  const store::Header header = checkpoint.header;
  const std::string change =
      describe_change(checkpoint.fingerprint, store::fingerprint_with(source_->level_hash));
  if (change.empty()) {
    restore_exactly(std::move(checkpoint));
  } else {
    restore_essentials(std::move(checkpoint), change);
  }
  const auto on_diverged = [this](Tick tick) {
    warn(
        fmt::format("the state at tick {} is not the recorded one, so the ticks from the "
                    "checkpoint on have not been replayed exactly",
                    tick));
  };
  playback_.emplace(
      reader_, simulation_, header,
      JournalPlayer::Options{.has_same_content = has_image_, .on_diverged = on_diverged});
  run_journal();
}

bool Recovery::catch_up() {
  reader_.refresh();
  playback_->resume();
  return std::cmp_less_equal(2 * run_journal(), simulation_->world().tick_rate());
}

bool Recovery::is_exact() const {
  return has_image_ && !playback_->has_diverged() &&
         reader_.furthest_tick() <= first_tick_ + ticks_;
}

Recovered Recovery::finish(Reload reload) {
  reload_ = std::move(reload);
  report_losses();
  const bool paused = playback_->is_paused();
  const bool has_diverged = playback_->has_diverged();
  playback_.reset();
  if (has_image_) adopt_content();
  prepare_to_run();

  const bool is_whole = has_image_ && !has_diverged;
  ++context_.stats.recoveries;
  if (!is_whole) ++context_.stats.inexact_recoveries;
  context_.log.info(fmt::format(
      "recovered world {} at tick {}, {}, from a checkpoint and {} ticks of journal in {:.2f} s",
      quote(name_), simulation_->world().next_tick() - 1, is_whole ? "exactly" : "in part", ticks_,
      seconds_of(Clock::now() - began_)));
  return {simulation_, paused, is_whole ? reader_.segment() : 0};
}

void Recovery::warn(std::string_view text) const {
  context_.log.warning(fmt::format("world {}: {}", quote(name_), text));
}

std::vector<std::string> Recovery::restore(const std::shared_ptr<const LoadedWorld>& source,
                                           const Reload& reload, store::Checkpoint checkpoint) {
  std::vector<std::string> losses;
  try {
    simulation_ = std::make_shared<Simulation>(context_.settings, workers_, source, reload,
                                               std::move(checkpoint), losses);
  } catch (const InputError& error) {
    throw InputError(reader_.place(), 0, error.what());
  }
  return losses;
}

// The world runs under the world files that it was recorded with, so that its journal means what it
// meant.
void Recovery::restore_exactly(store::Checkpoint checkpoint) {
  const std::shared_ptr<const Level>& level = source_->setup.level;
  const auto source =
      say_the_same(checkpoint.texts, source_->texts)
          ? source_
          : std::make_shared<const LoadedWorld>(load_kept_on(checkpoint.texts, level));
  const Reload reload = read_reload(checkpoint.reloaded_texts, *level);
  restore(source, reload, std::move(checkpoint));
}

void Recovery::restore_essentials(store::Checkpoint checkpoint, const std::string& change) {
  has_image_ = false;
  warn(change + ", so only the essentials of its state are restored");
  checkpoint.image.clear();
  for (const std::string& loss : restore(source_, reload_, std::move(checkpoint))) warn(loss);
}

// It returns how many ticks it ran.
Tick Recovery::run_journal() {
  const Tick before = ticks_;
  for (Frame frame; playback_->has_tick(); ++ticks_) playback_->step(frame);
  return ticks_ - before;
}

void Recovery::report_losses() const {
  const Tick end = first_tick_ + ticks_;
  if (!has_image_ && ticks_ > 0) {
    warn(
        fmt::format("ticks {} to {} could not be replayed exactly: they were run again with "
                    "their {} commands, of which {} were refused, and mobs may have acted "
                    "differently",
                    first_tick_, end - 1, playback_->commands(), playback_->refused_commands()));
  }
  if (reader_.furthest_tick() > end) {
    warn(fmt::format("ticks {} to {} are lost, since nothing that is whole leads up to them", end,
                     reader_.furthest_tick() - 1));
  }
}

// A change that a running world could have taken as a reload is taken as one.
void Recovery::adopt_content() {
  const Reload present = reload_.rules ? reload_
                                       : Reload{source_->setup.rules,
                                                std::make_shared<const WorldTexts>(source_->texts)};
  const Rules& rules = simulation_->world().rules();
  if (simulation_->source().layout_hash != source_->layout_hash ||
      !keeps_names(rules.archetypes, present.rules->archetypes) ||
      !keeps_names(rules.factions, present.rules->factions)) {
    return restore_essentials(simulation_->save({}), "its world file has changed");
  }
  const Reload& taken = simulation_->gate().reload();
  if (say_the_same(taken.texts ? *taken.texts : simulation_->source().texts, *present.texts))
    return;
  context_.log.info(fmt::format("world {} takes changed archetypes as a reload", quote(name_)));
  simulation_->gate().push({.what = present});
}

void Recovery::prepare_to_run() {
  Gate& gate = simulation_->gate();
  gate.set_max_entities(context_.settings.max_entities);
  if (!context_.settings.outcomes && simulation_->outcomes().last_number() > 0) {
    warn("it has kept outcomes so far, but keeps no new ones without --outcomes");
  }
  // The level was the last server's.
  gate.push({.what = command::SetOverload{0}});
  try {
    reader_.cut_torn_ends();
  } catch (const store::ArchiveError& error) {
    if (error.fault() == store::Fault::fenced) throw;
    warn(error.what());
  }
}

}  // namespace mobmind::runtime
