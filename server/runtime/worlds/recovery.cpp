#include "runtime/worlds/recovery.h"

#include <fmt/core.h>

#include "content/loading/world_loader.h"
#include "core/text.h"
#include "runtime/tick/journal_player.h"

namespace mobmind::runtime {

namespace {

template <class Item>
bool keeps_names(const std::vector<Item>& before, const std::vector<Item>& after) {
  return std::ranges::all_of(before, [&](const Item& item) {
    return std::ranges::find(after, item.name, &Item::name) != after.end();
  });
}

class Recovery {
 public:
  Recovery(const Context& context, const Workers& workers, const std::string& name,
           store::RecordingReader& reader, const std::shared_ptr<const LoadedWorld>& source,
           const Reload& reload)
      : context_(context),
        workers_(workers),
        name_(name),
        reader_(reader),
        source_(source),
        reload_(reload) {}

  Recovered run(store::Checkpoint checkpoint) {
    const Clock::time_point start = Clock::now();
    const store::Header header = checkpoint.header;
    const std::string change =
        describe_change(checkpoint.fingerprint, store::fingerprint_with(source_->level_hash));
    if (change.empty()) {
      restore_exactly(std::move(checkpoint));
    } else {
      restore_essentials(std::move(checkpoint), change);
    }
    const Tick ticks = run_journal(header);
    if (change.empty()) adopt_content();
    prepare_to_run();

    ++context_.stats.recoveries;
    if (!is_exact_) ++context_.stats.inexact_recoveries;
    context_.log.info(fmt::format(
        "recovered world {} at tick {}, {}, from a checkpoint and {} ticks of journal in {:.2f} s",
        quote(name_), simulation_->world().next_tick() - 1, is_exact_ ? "exactly" : "in part",
        ticks, seconds_of(Clock::now() - start)));
    return {simulation_, paused_, is_exact_ ? reader_.segment() : 0};
  }

 private:
  void warn(std::string_view text) const {
    context_.log.warning(fmt::format("world {}: {}", quote(name_), text));
  }

  std::vector<std::string> restore(const std::shared_ptr<const LoadedWorld>& source,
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

  // The world runs under the world files that it was recorded with, so that its journal means what
  // it meant.
  void restore_exactly(store::Checkpoint checkpoint) {
    const std::shared_ptr<const Level>& level = source_->setup.level;
    const auto source =
        say_the_same(checkpoint.texts, source_->texts)
            ? source_
            : std::make_shared<const LoadedWorld>(load_kept_on(checkpoint.texts, level));
    const Reload reload = read_reload(checkpoint.reloaded_texts, *level);
    restore(source, reload, std::move(checkpoint));
  }

  void restore_essentials(store::Checkpoint checkpoint, const std::string& change) {
    is_exact_ = false;
    warn(change + ", so only the essentials of its state are restored");
    checkpoint.image.clear();
    for (const std::string& loss : restore(source_, reload_, std::move(checkpoint))) warn(loss);
  }

  // It returns how many ticks it held.
  Tick run_journal(const store::Header& header) {
    const auto on_diverged = [this](Tick tick) {
      warn(
          fmt::format("the state at tick {} is not the recorded one, so the ticks from the "
                      "checkpoint on have not been replayed exactly",
                      tick));
    };
    JournalPlayer playback(reader_, simulation_, header,
                           {.has_same_content = is_exact_, .on_diverged = on_diverged});
    Tick ticks = 0;
    for (Frame frame; playback.has_tick(); ++ticks) playback.step(frame);
    const Tick end = header.end_tick + ticks;
    if (!is_exact_ && ticks > 0) {
      warn(
          fmt::format("ticks {} to {} could not be replayed exactly: they were run again with "
                      "their {} commands, of which {} were refused, and mobs may have acted "
                      "differently",
                      header.end_tick, end - 1, playback.commands(), playback.refused_commands()));
    }
    if (reader_.furthest_tick() > end) {
      warn(fmt::format("ticks {} to {} are lost, since nothing that is whole leads up to them", end,
                       reader_.furthest_tick() - 1));
    }
    is_exact_ = is_exact_ && !playback.has_diverged();
    paused_ = playback.is_paused();
    return ticks;
  }

  // A change that a running world could have taken as a reload is taken as one.
  void adopt_content() {
    const Reload present =
        reload_.rules
            ? reload_
            : Reload{source_->setup.rules, std::make_shared<const WorldTexts>(source_->texts)};
    const Rules& rules = simulation_->world().rules();
    if (simulation_->source().layout_hash != source_->layout_hash ||
        !keeps_names(rules.archetypes, present.rules->archetypes) ||
        !keeps_names(rules.factions, present.rules->factions)) {
      return restore_essentials(simulation_->save({}), "its world file has changed");
    }
    const Reload& taken = simulation_->gate().reload();
    if (say_the_same(taken.texts ? *taken.texts : simulation_->source().texts, *present.texts)) {
      return;
    }
    context_.log.info(fmt::format("world {} takes changed archetypes as a reload", quote(name_)));
    simulation_->gate().push({.what = present});
  }

  void prepare_to_run() {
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

  const Context& context_;
  const Workers& workers_;
  const std::string& name_;
  store::RecordingReader& reader_;
  const std::shared_ptr<const LoadedWorld>& source_;
  const Reload& reload_;

  std::shared_ptr<Simulation> simulation_;
  bool is_exact_ = true;
  bool paused_ = false;
};

}  // namespace

Recovered recover_world(const Context& context, const Workers& workers, const std::string& name,
                        store::RecordingReader& reader, store::Checkpoint checkpoint,
                        const std::shared_ptr<const LoadedWorld>& source, const Reload& reload) {
  return Recovery(context, workers, name, reader, source, reload).run(std::move(checkpoint));
}

}  // namespace mobmind::runtime
