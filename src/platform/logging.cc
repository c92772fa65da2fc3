#include "platform/logging.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <memory>

namespace freshet {
namespace {

void write_line(spdlog::level::level_enum level, std::string_view message) {
  // Never destroyed, so that a thread may still log while the process exits.
  static spdlog::logger* const logger = [] {
    auto* made = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  logger->log(level, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace

void log_info(std::string_view message) { write_line(spdlog::level::info, message); }
void log_warning(std::string_view message) { write_line(spdlog::level::warn, message); }
void log_error(std::string_view message) { write_line(spdlog::level::err, message); }

}  // namespace freshet
