#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "app/loading.h"
#include "app/log.h"
#include "app/output.h"
#include "content/clock.h"
#include "content/playback.h"
#include "core/limits.h"
#include "core/text.h"

namespace mobmind::app {

namespace {

constexpr std::size_t kFlushBytes = 1 << 16;

struct Flags {
  std::string file;
  std::optional<double> seconds;
  bool states = false;
  bool no_sleep = false;
  std::vector<std::string> why;
  LoadFlags load;
};

struct Question {
  std::string text;
  EntityId mob = kNoEntity;
  EntityId candidate = kNoEntity;
  Tick tick = 0;
};

template <class Number>
bool take_number(std::string_view& text, Number& number) {
  const std::from_chars_result result =
      std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(result.ptr - text.data()));
  return result.ec == std::errc();
}

bool take(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

Question parse_question(const std::string& text, double duration, int tick_rate) {
  Question question{.text = "--why " + quote(text)};
  std::string_view rest = text;
  double seconds = 0;
  const bool well_formed = take_number(rest, question.mob) &&
                           (!take(rest, ':') || take_number(rest, question.candidate)) &&
                           take(rest, '@') && take_number(rest, seconds) && rest.empty() &&
                           seconds >= 0;
  if (!well_formed)
    throw InputError(question.text + ": write MOB@SECONDS or MOB:CANDIDATE@SECONDS");
  if (seconds > duration) {
    throw InputError(
        fmt::format("{}: the run ends at {} s; raise --seconds", question.text, duration));
  }
  question.tick =
      std::min(first_tick_from(seconds, tick_rate), last_tick_until(duration, tick_rate));
  return question;
}

// Returns whether every question that is due had a mob to ask.
bool answer(const std::vector<Question>& questions, const Playback& playback, std::string& out) {
  bool answered = true;
  for (const Question& question : questions) {
    if (question.tick != playback.frame().tick) continue;
    if (const auto why = playback.world().explain(question.mob, question.candidate)) {
      write_why_line(out, playback.moment(), question.mob, *why);
    } else {
      std::fprintf(stderr, "error: %s: there is no such mob then\n", question.text.c_str());
      answered = false;
    }
  }
  return answered;
}

int simulate(const Flags& flags) {
  const Workers workers(flags.load.threads);
  const LoadedWorld loaded = WorldLoader(workers, flags.load.load_options()).load(flags.file);
  log_warnings(loaded);
  const double seconds = flags.seconds.value_or(loaded.duration);
  std::vector<Question> questions;
  for (const std::string& text : flags.why) {
    questions.push_back(parse_question(text, seconds, loaded.setup.tick_rate));
  }

  Playback playback(loaded, seconds, {.workers = &workers, .sleep = !flags.no_sleep});
  std::string out;
  int exit_code = kSuccess;
  while (playback.step()) {
    const Moment when = playback.moment();
    for (const Playback::Refused& refused : playback.refused()) log_warning(refused.describe());
    for (const Event& event : playback.frame().events) write_event_line(out, when, event);
    if (flags.states) {
      playback.world().for_each_entity([&](const EntityView& entity) {
        if (!entity.is_player) write_state_line(out, when, entity);
      });
    }
    if (!answer(questions, playback, out)) exit_code = kBadInput;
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
  const auto flags = std::make_shared<Flags>();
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
