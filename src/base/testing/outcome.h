#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "base/result.h"

namespace freshet {

// Each ends the test with the error's message, if there is one.
inline void must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.error().message);
}

template <typename T>
T must(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

// Whether a Status or Result is an error of this kind whose message contains `text`.
template <typename Outcome>
testing::AssertionResult fails_with(const Outcome& outcome, ErrorKind kind,
                                    const std::string& text = {}) {
  if (outcome.ok()) return testing::AssertionFailure() << "it succeeded";
  const Error& error = outcome.error();
  const bool matches = error.kind == kind && error.message.find(text) != std::string::npos;
  return testing::AssertionResult(matches)
         << "kind " << static_cast<int>(error.kind) << ": " << error.message;
}

}  // namespace freshet
