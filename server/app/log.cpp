#include "app/log.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::app {

void start_log(const std::string& level) {
  const spdlog::level::level_enum parsed = spdlog::level::from_str(level);
  if (parsed == spdlog::level::off && level != "off") {
    throw InputError("--log-level: " + quote(level) + " is not debug, info, warning, error or off");
  }
  spdlog::set_default_logger(spdlog::stderr_color_mt("mobmind"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e %^%l%$ %v");
  spdlog::set_level(parsed);
}

void log_info(std::string_view text) { spdlog::info(text); }
void log_warning(std::string_view text) { spdlog::warn(text); }

}  // namespace mobmind::app
