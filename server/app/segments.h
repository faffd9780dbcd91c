#pragma once

// This is what `path` and `sight` share.

#include <functional>
#include <string>

#include "app/loading.h"
#include "sim/api/world.h"

namespace mobmind::app {

// It appends one JSON value.
using SegmentAnswer = std::function<void(const World&, Vec3 from, Vec3 to, std::string& out)>;

// It loads the level and its doors, and prints a line for each line of `x y z x y z` on standard
// input. A bad line throws InputError, after the answers to those before it.
void answer_segments(const std::string& file, const LoadFlags& flags, const SegmentAnswer& answer);

}  // namespace mobmind::app
