#pragma once

// These functions write the lines that `simulate` prints. Each appends one JSON object and a
// newline.

#include <string>

#include "sim/api/views.h"

namespace mobmind {

struct Moment {
  Tick tick = 0;
  int tick_rate = 20;

  double seconds() const { return static_cast<double>(tick) / tick_rate; }
};

void write_event_line(std::string& out, Moment when, const Event& event);
void write_state_line(std::string& out, Moment when, const EntityState& mob);
void write_why_line(std::string& out, Moment when, EntityId mob, const Explanation& why);

}  // namespace mobmind
