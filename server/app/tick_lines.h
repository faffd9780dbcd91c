#pragma once

// This is what `simulate` and `replay` both print.

#include <optional>
#include <string>

#include "content/json/json_lines.h"
#include "sim/api/world.h"

namespace mobmind::app {

// A question is the value of a --why.
struct Question {
  // The text is kept for errors.
  std::string text;
  EntityId mob = kNoEntity;
  EntityId candidate = kNoEntity;
  std::optional<double> seconds;
};

// It parses MOB[:CANDIDATE][@SECONDS]. It returns nothing if it is not of that form.
std::optional<Question> parse_question(const std::string& text);

// It appends the answer's line. If there is no such mob, it says so and returns false.
bool answer(const Question& question, const World& world, std::string& out);

// It appends a line for each event, and with `states` for each mob.
void write_tick(const Frame& frame, const World& world, bool states, std::string& out);

}  // namespace mobmind::app
