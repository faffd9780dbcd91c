#include <fmt/core.h>

#include <algorithm>

#include "app/log.h"
#include "app/output.h"
#include "app/serve.h"
#include "app/tick_lines.h"
#include "content/scenarios/clock.h"
#include "core/limits.h"
#include "core/text.h"
#include "runtime/server.h"
#include "runtime/tick/journal_player.h"
#include "store/folder.h"

namespace mobmind::app {

namespace {

using runtime::JournalPlayer;
using runtime::Simulation;

constexpr std::size_t kReplayFlushBytes = 1 << 16;
constexpr std::string_view kFlagsOfServe[] = {
    "--listen",   "--port",      "--http-port", "--secret",       "--secret-file",
    "--insecure", "--tls-cert",  "--tls-key",   "--allow-origin", "--inspector-dir",
    "--threads",  "--cache-dir", "--no-cache"};

struct ReplayFlags {
  std::string folder;
  std::string world;
  std::string level;
  std::size_t from = 0;
  std::size_t until = kNever;
  bool states = false;
  std::vector<std::string> why;
  bool serve = false;
  bool paused = false;
  ServeFlags server;
};

std::string choose_world(store::Archive& archive, const ReplayFlags& flags) {
  const std::vector<std::string> worlds = archive.worlds();
  if (worlds.empty()) throw InputError(flags.folder, 0, "no world is recorded here");
  if (flags.world.empty() && worlds.size() == 1) return worlds.front();
  if (std::ranges::count(worlds, flags.world) > 0) return flags.world;
  std::string names;
  for (const std::string& name : worlds) names += (names.empty() ? "" : ", ") + quote(name);
  throw InputError(flags.folder, 0, "choose one of its worlds with --world: " + names);
}

// A replay presents one world's recording, as stretches that each run without a break from a
// checkpoint.
class Replay {
 public:
  struct Stretch {
    std::shared_ptr<JournalPlayer> playback;
    // This is the first frame of the very first stretch, which has no checkpoint before this tick.
    std::optional<Frame> tick_zero;
    runtime::WorldInfo info;
  };

  explicit Replay(const ReplayFlags& flags)
      : flags_(flags),
        archive_(store::read_folder(flags.folder)),
        name_(choose_world(*archive_, flags)),
        reader_(*archive_, name_, log_warning) {}

  bool has_diverged() const { return has_diverged_; }

  Stretch open_first(const Workers& workers, JournalPlayer::Options options) {
    loader_.emplace(workers, flags_.server.load.load_options());
    std::optional<store::Checkpoint> checkpoint;
    if (flags_.from > 0) checkpoint = reader_.open_before(static_cast<Tick>(flags_.from));
    if (!checkpoint) checkpoint = reader_.open_next();
    if (!checkpoint) throw InputError(archive_->place_of(name_), 0, "no checkpoint is whole");
    const Tick first = checkpoint->starting_seed ? 0 : checkpoint->header.end_tick;
    const std::string start = fmt::format("what is kept of the recording starts at tick {}", first);
    if (first > flags_.until) throw InputError("--until: " + start);
    if (first > flags_.from) log_info(start);
    return open(std::move(*checkpoint), workers, std::move(options));
  }

  // `next_tick` is where the last stretch ended.
  std::optional<Stretch> open_next(const Workers& workers, Tick next_tick) {
    if (next_tick > flags_.until) return std::nullopt;
    std::optional<store::Checkpoint> checkpoint = reader_.open_next();
    const Tick resumes = checkpoint ? checkpoint->header.end_tick : reader_.furthest_tick();
    if (resumes > next_tick) {
      log_warning(fmt::format("ticks {} to {} cannot be replayed", next_tick, resumes - 1));
    }
    if (!checkpoint || resumes > flags_.until) return std::nullopt;
    log_info(
        fmt::format("going on at tick {} from the checkpoint in {}", resumes, reader_.place()));
    return open(std::move(*checkpoint), workers, {.ends_when_diverged = true});
  }

  // The text is for a viewer who has come to the end of a stretch.
  std::string describe_end() {
    const std::optional<store::Checkpoint> next = reader_.open_next();
    if (!next) return "the replay has ended";
    return fmt::format("the replay has ended; a later part of the recording starts at --from {}",
                       next->header.end_tick);
  }

 private:
  void load(const WorldTexts& texts) {
    if (source_ && say_the_same(source_->texts, texts)) return;
    try {
      source_ = std::make_shared<const LoadedWorld>(loader_->load_kept(texts, flags_.level));
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("cannot load the recorded world: {}\nThe recording holds the "
                      "world files but not the level, which --level can point to.",
                      error.what()));
    }
  }

  Stretch open(store::Checkpoint checkpoint, const Workers& workers,
               JournalPlayer::Options options) {
    load(checkpoint.texts);
    const std::string change =
        describe_change(checkpoint.fingerprint, store::fingerprint_with(source_->level_hash));
    if (std::exchange(change_, change) != change && !change.empty()) {
      log_warning(change + " since this was recorded, so the events may not be the recorded ones");
    }
    const runtime::Reload reload =
        runtime::read_reload(checkpoint.reloaded_texts, *source_->setup.level);
    const store::Header header = checkpoint.header;
    Stretch stretch{.info = {name_, checkpoint.template_name}};

    std::shared_ptr<Simulation> simulation;
    if (checkpoint.starting_seed) {
      simulation = std::make_shared<Simulation>(settings_, workers, source_,
                                                *checkpoint.starting_seed, checkpoint.instance);
      if (checkpoint.max_entities != 0)
        simulation->gate().set_max_entities(checkpoint.max_entities);
      if (reload.rules) simulation->gate().push({.what = reload});
      simulation->step(stretch.tick_zero.emplace(), simulation->gate().mark());
    } else {
      if (!change.empty()) checkpoint.image.clear();
      std::vector<std::string> losses;
      simulation = std::make_shared<Simulation>(settings_, workers, source_, reload,
                                                std::move(checkpoint), losses);
      for (const std::string& loss : losses) log_warning(loss);
    }
    options.last_tick = static_cast<Tick>(flags_.until);
    options.on_diverged = [this](Tick tick) {
      has_diverged_ = true;
      log_error(
          fmt::format("the state hash at tick {} is not the recorded one: since the hash "
                      "before it, the events have not been those of the recording",
                      tick));
    };
    stretch.playback =
        std::make_shared<JournalPlayer>(reader_, simulation, header, std::move(options));
    return stretch;
  }

  const ReplayFlags& flags_;
  const runtime::Settings settings_;
  std::unique_ptr<store::Archive> archive_;
  std::string name_;
  store::RecordingReader reader_;
  std::optional<WorldLoader> loader_;
  std::shared_ptr<const LoadedWorld> source_;
  std::string change_;
  bool has_diverged_ = false;
};

// It prints ticks, and answers each question at its time or else at the last tick.
class Printer {
 public:
  explicit Printer(const ReplayFlags& flags) : flags_(flags) {
    for (const std::string& text : flags.why) {
      const std::optional<Question> question = parse_question(text);
      if (!question || question->seconds > limits::kSeconds) {
        throw InputError("--why " + quote(text) + ": write MOB[:CANDIDATE][@SECONDS]");
      }
      questions_.push_back(*question);
    }
  }

  void print_tick(const Frame& frame, const World& world) {
    if (frame.tick < flags_.from) return;
    write_tick(frame, world, flags_.states, out_);
    std::erase_if(questions_, [&](const Question& question) {
      const bool is_due =
          question.seconds && first_tick_from(*question.seconds, world.tick_rate()) == frame.tick;
      if (is_due && !answer(question, world, out_)) has_answered_all_ = false;
      return is_due;
    });
    if (out_.size() >= kReplayFlushBytes) print(std::exchange(out_, {}));
  }

  // It returns whether every question had its answer.
  bool finish(const World& world) {
    for (const Question& question : questions_) {
      if (question.seconds) log_error(question.text + ": that time was not replayed");
      if (question.seconds || !answer(question, world, out_)) has_answered_all_ = false;
    }
    print(out_);
    return has_answered_all_;
  }

 private:
  const ReplayFlags& flags_;
  std::vector<Question> questions_;
  std::string out_;
  bool has_answered_all_ = true;
};

int print_replay(const ReplayFlags& flags) {
  Printer printer(flags);
  const Workers workers(flags.server.load.threads);
  Replay replay(flags);
  std::shared_ptr<JournalPlayer> playback;
  std::size_t hashes = 0;
  Tick next_tick = 0;
  for (std::optional stretch = replay.open_first(workers, {.ends_when_diverged = true}); stretch;
       stretch = replay.open_next(workers, next_tick)) {
    playback = stretch->playback;
    const World& world = playback->simulation()->world();
    if (stretch->tick_zero) printer.print_tick(*stretch->tick_zero, world);
    for (Frame frame; playback->has_tick();) {
      playback->step(frame);
      printer.print_tick(frame, world);
    }
    hashes += playback->checked_hashes();
    next_tick = world.next_tick();
  }
  const bool has_answered = printer.finish(playback->simulation()->world());
  if (replay.has_diverged()) {
    log_error(fmt::format("replayed to tick {}, but not exactly", next_tick - 1));
    return kFailedCheck;
  }
  log_info(fmt::format("replayed to tick {}; all {} state hashes match", next_tick - 1, hashes));
  if (flags.from >= next_tick || (flags.until != kNever && flags.until >= next_tick)) {
    log_warning(fmt::format("the replay ends at tick {}, before the one asked for", next_tick - 1));
  }
  return has_answered ? kSuccess : kBadInput;
}

int serve_replay(const ReplayFlags& flags) {
  if (flags.states || !flags.why.empty()) throw InputError("--serve prints no --states or --why");
  Replay replay(flags);
  ServeFlags server_flags = flags.server;
  server_flags.given.recordings_folder = flags.folder;
  return run_server(server_flags, [&](runtime::Server& server, const Workers& workers) {
    Replay::Stretch stretch = replay.open_first(
        workers, {.on_error = log_error, .on_end = [&] { log_info(replay.describe_end()); }});
    JournalPlayer& playback = *stretch.playback;
    Frame unseen;
    while (playback.simulation()->world().next_tick() < flags.from && playback.has_tick()) {
      playback.step(unseen);
    }
    stretch.info.paused = flags.paused;
    server.start_replay(stretch.playback, stretch.info);
  });
}

int replay(const ReplayFlags& flags) {
  if (flags.from > flags.until) throw InputError("--from must not be after --until");
  if (flags.paused && !flags.serve) throw InputError("--paused goes with --serve");
  return flags.serve ? serve_replay(flags) : print_replay(flags);
}

}  // namespace

Subcommand replay_subcommand() {
  const auto flags = std::make_shared<ReplayFlags>();
  std::vector<Option> options{
      {"DIR", "The folder of a `serve --data`", &flags->folder},
      {"--world", "Which world, if the folder holds several", &flags->world},
      {"--level", "The level file, if it is not where it was", &flags->level},
      {"--from", "The first tick to show", &flags->from, 0, kNever},
      {"--until", "The last tick to run", &flags->until, 0, kNever},
      {"--states", "Also print every mob at every tick", &flags->states},
      {"--why", "MOB[:CANDIDATE][@SECONDS]: explain a mob then, or at the last tick", &flags->why},
      {"--serve", "Play it in real time to the inspector and other observers", &flags->serve},
      {"--paused", "With --serve, start paused", &flags->paused}};
  for (Option& option : flags->server.options()) {
    if (std::ranges::count(kFlagsOfServe, option.name) > 0) options.push_back(std::move(option));
  }
  return {"replay", "Run a recording again, and print its events as JSON lines", std::move(options),
          [flags] { return replay(*flags); }};
}

}  // namespace mobmind::app
