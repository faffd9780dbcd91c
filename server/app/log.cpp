#include "app/log.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "content/json/json.h"
#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::app {

namespace {

bool logs_json = false;

// This formats the message as a JSON string.
class JsonMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& line, const std::tm&,
              spdlog::memory_buf_t& out) override {
    std::string message(line.payload.data(), line.payload.size());
    if (!is_valid_utf8(message)) {
      // Text such as a file's name may hold bytes that JSON cannot.
      for (char& c : message) c = static_cast<unsigned char>(c) < 0x80 ? c : '?';
    }
    std::string text;
    json::write(text, message);
    out.append(text);
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonMessage>();
  }
};

void use_json() {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<JsonMessage>('*').set_pattern(
      R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})");
  spdlog::set_formatter(std::move(formatter));
  logs_json = true;
}

}  // namespace

void start_log(const std::string& level, const std::string& format) {
  if (format != "text" && format != "json") {
    throw InputError("--log-format: " + quote(format) + " is not text or json");
  }
  spdlog::set_default_logger(spdlog::stderr_color_mt("mobmind"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e %^%l%$ %v");
  if (format == "json") use_json();
  const spdlog::level::level_enum parsed = spdlog::level::from_str(level);
  if (parsed == spdlog::level::off && level != "off") {
    throw InputError("--log-level: " + quote(level) + " is not debug, info, warning, error or off");
  }
  spdlog::set_level(parsed);
}

void log_info(std::string_view text) { spdlog::info(text); }
void log_warning(std::string_view text) { spdlog::warn(text); }
void log_error(std::string_view text) { spdlog::error(text); }

void log_failure(std::string_view text) {
  if (!logs_json) return fmt::print(stderr, "error: {}\n", text);
  spdlog::set_level(spdlog::level::err);
  log_error(text);
}

}  // namespace mobmind::app
