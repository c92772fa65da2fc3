#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"
#include "scheduler/settings.h"

// The settings by name. Outside the scheduler each is one number, and a duration is in seconds.

namespace freshet {

struct SettingSpec {
  std::string_view name;
  std::string_view meaning;
  std::variant<double Settings::*, std::optional<double> Settings::*, uint64_t Settings::*,
               Duration Settings::*>
      member;
  double least = 0;
  double most = 0;

  std::optional<double> value_in(const Settings& settings) const;
  bool admits(double value) const;
  // "a whole number from 2 to 1000000 (what it means)".
  std::string wanted() const;
};

std::span<const SettingSpec> setting_specs();

// An unknown name is kMalformed, with the nearest.
Result<const SettingSpec*> find_setting(std::string_view name);

// Only those that somebody set, so that the others follow the defaults of the running version.
using ChosenSettings = std::map<std::string, double, std::less<>>;

struct SettingChange {
  std::string name;
  std::optional<double> value;  // unset goes back to the default
};

// Refuses an unknown name, and a value out of range.
Result<ChosenSettings> with_changes(ChosenSettings chosen, std::span<const SettingChange> changes);

// Passes over what this version cannot use, which another may have stored.
Settings settings_from(const ChosenSettings& chosen);

}  // namespace freshet
