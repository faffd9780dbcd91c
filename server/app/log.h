#pragma once

// spdlog's default logger, which writes to standard error, without the cost of its headers.

#include <string>
#include <string_view>

namespace mobmind::app {

// The level is one of debug, info, warning, error and off. Throws InputError.
void start_log(const std::string& level);

void log_info(std::string_view text);
void log_warning(std::string_view text);

}  // namespace mobmind::app
