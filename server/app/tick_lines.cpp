#include "app/tick_lines.h"

#include <charconv>
#include <cstdio>

#include "core/text.h"

namespace mobmind::app {

namespace {

template <class Number>
bool take_number(std::string_view& text, Number& number) {
  const std::from_chars_result result =
      std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(result.ptr - text.data()));
  return result.ec == std::errc();
}

bool take_mark(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::optional<Question> parse_question(const std::string& text) {
  Question question{.text = "--why " + quote(text)};
  std::string_view rest = text;
  const bool well_formed =
      take_number(rest, question.mob) &&
      (!take_mark(rest, ':') || take_number(rest, question.candidate)) &&
      (!take_mark(rest, '@') || take_number(rest, question.seconds.emplace())) && rest.empty() &&
      question.seconds.value_or(0) >= 0;
  return well_formed ? std::optional(question) : std::nullopt;
}

bool answer(const Question& question, const World& world, std::string& out) {
  const std::optional<Explanation> why = world.explain(question.mob, question.candidate);
  if (why) {
    write_why_line(out, {world.next_tick() - 1, world.tick_rate()}, question.mob, *why);
  } else {
    std::fprintf(stderr, "error: %s: there is no such mob then\n", question.text.c_str());
  }
  return why.has_value();
}

void write_tick(const Frame& frame, const World& world, bool states, std::string& out) {
  const Moment when{frame.tick, world.tick_rate()};
  for (const Event& event : frame.events) write_event_line(out, when, event);
  if (!states) return;
  world.for_each_entity([&](const EntityState& entity) {
    if (!entity.is_player) write_state_line(out, when, entity);
  });
}

}  // namespace mobmind::app
