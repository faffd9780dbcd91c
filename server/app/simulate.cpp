#include <fmt/core.h>

#include <algorithm>

#include "app/loading.h"
#include "app/log.h"
#include "app/output.h"
#include "app/tick_lines.h"
#include "content/scenarios/clock.h"
#include "content/scenarios/playback.h"
#include "core/limits.h"
#include "core/text.h"

namespace mobmind::app {

namespace {

constexpr std::size_t kFlushBytes = 1 << 16;

struct SimulateFlags {
  std::string file;
  std::optional<double> seconds;
  bool states = false;
  bool no_sleep = false;
  std::vector<std::string> why;
  LoadFlags load;
};

// This is a question with the tick at which to answer it.
using TimedQuestion = std::pair<Tick, Question>;

TimedQuestion time_question(const std::string& text, double duration, int tick_rate) {
  const std::optional<Question> question = parse_question(text);
  if (!question || !question->seconds) {
    throw InputError("--why " + quote(text) + ": write MOB@SECONDS or MOB:CANDIDATE@SECONDS");
  }
  if (*question->seconds > duration) {
    throw InputError(
        fmt::format("{}: the run ends at {} s; raise --seconds", question->text, duration));
  }
  const Tick tick = first_tick_from(*question->seconds, tick_rate);
  return {std::min(tick, last_tick_until(duration, tick_rate)), *question};
}

int simulate(const SimulateFlags& flags) {
  const Workers workers(flags.load.threads);
  const LoadedWorld loaded = WorldLoader(workers, flags.load.load_options()).load(flags.file);
  log_warnings(loaded);
  const double seconds = flags.seconds.value_or(loaded.duration);
  std::vector<TimedQuestion> questions;
  for (const std::string& text : flags.why) {
    questions.push_back(time_question(text, seconds, loaded.setup.tick_rate));
  }

  Playback playback(loaded, seconds, {.workers = &workers, .sleep = !flags.no_sleep});
  std::string out;
  int exit_code = kSuccess;
  while (playback.step()) {
    for (const Playback::Refused& refused : playback.refused()) log_warning(refused.describe());
    write_tick(playback.frame(), playback.world(), flags.states, out);
    for (const auto& [tick, question] : questions) {
      if (tick != playback.frame().tick) continue;
      if (!answer(question, playback.world(), out)) exit_code = kBadInput;
    }
    if (out.size() >= kFlushBytes) {
      print(out);
      out.clear();
    }
  }
  print(out);
  return exit_code;
}

}  // namespace

Subcommand simulate_subcommand() {
  const auto flags = std::make_shared<SimulateFlags>();
  return {"simulate", "Run a world without a network or clock, and print its events as JSON lines",
          flags->load.after({
              {"WORLD", "A world file or a level file", &flags->file},
              {"--seconds", "How long to run, in place of the world's duration", &flags->seconds, 0,
               limits::kSeconds},
              {"--states", "Also print every mob at every tick", &flags->states},
              {"--why", "MOB[:CANDIDATE]@SECONDS: explain a mob at that time", &flags->why},
              {"--no-sleep", "Keep every mob awake, which changes no event", &flags->no_sleep},
          }),
          [flags] { return simulate(*flags); }};
}

}  // namespace mobmind::app
