#pragma once

// These functions give access to spdlog's default logger, which writes to standard error, without
// the cost of its headers.

#include <string>
#include <string_view>

namespace mobmind::app {

// The level is one of debug, info, warning, error and off, and the format text or json. It throws
// InputError.
void start_log(const std::string& level, const std::string& format = "text");

void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_error(std::string_view text);
// It prints the last words of a program that fails, at any level.
void log_failure(std::string_view text);

}  // namespace mobmind::app
