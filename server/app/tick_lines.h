#pragma once

// What `simulate` and `replay` both print.

#include <optional>
#include <string>

#include "content/json/json_lines.h"
#include "sim/api/world.h"

namespace mobmind::app {

// The value of a --why.
struct Question {
  // For errors.
  std::string text;
  EntityId mob = kNoEntity;
  EntityId candidate = kNoEntity;
  std::optional<double> seconds;
};

// From MOB[:CANDIDATE][@SECONDS]. Nothing if it is not of that form.
std::optional<Question> parse_question(const std::string& text);

// Appends the answer's line. If there is no such mob, says so and returns false.
bool answer(const Question& question, const World& world, std::string& out);

// Appends a line for each event, and with `states` for each mob.
void write_tick(const Frame& frame, const World& world, bool states, std::string& out);

}  // namespace mobmind::app
