#pragma once

#include <string>
#include <string_view>

#include "sim/api/frame.h"

namespace mobmind::testing {

std::string_view kind_of(const Event& event);
// Every bit of the event, to compare.
std::string bytes_of(const Event& event);

}  // namespace mobmind::testing
