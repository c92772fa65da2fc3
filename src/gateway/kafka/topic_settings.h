#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "stream/control/reports.h"

// A stream's settings under the names of a Kafka topic's.

namespace freshet {

// The types of DescribeConfigs.
enum class ConfigType : int8_t { kBoolean = 1, kString = 2, kInt = 3, kLong = 5, kList = 7 };

struct TopicConfig {
  std::string_view name;
  std::string value;
  ConfigType type = ConfigType::kString;
  bool is_default = true;
};

std::vector<TopicConfig> topic_configs(const StreamSummary& stream);
std::vector<TopicConfig> broker_configs(uint32_t auto_partitions);

// Refuses a name or a value that the stream would not honour. Set the copies first.
Status set_topic_config(StreamSummary& stream, std::string_view name, std::string_view value);

Status check_topic_name(std::string_view name);

}  // namespace freshet
