#include "streams/scenario.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

namespace freshet {
namespace {

std::vector<std::string> scenario_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(FRESHET_SCENARIOS)) {
    if (file.path().extension() == ".txt") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

class FailoverScenario : public testing::TestWithParam<std::string> {};

TEST_P(FailoverScenario, Plays) {
  std::ifstream lines(std::string(FRESHET_SCENARIOS) + "/" + GetParam() + ".txt");
  ASSERT_TRUE(lines.good());
  EXPECT_EQ(play_scenario(lines), "");
}

INSTANTIATE_TEST_SUITE_P(Rules, FailoverScenario, testing::ValuesIn(scenario_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace freshet
