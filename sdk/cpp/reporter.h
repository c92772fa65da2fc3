#pragma once

#include <span>

#include "transport.h"

namespace freshet::sdk {

// The result of one operation, on its way to the server.
struct Report {
  std::string id;
  std::string lease;
  std::string json;
  bool replaced = false;  // by the reason why it was refused

  void fail(std::string_view why);
};

// Posts an agent's results, and keeps one that is refused from harming the others.
class Reporter {
 public:
  using Log = std::function<void(const std::string&)>;

  Reporter(Transport& transport, std::string route, Log log)
      : transport_(transport), route_(std::move(route)), log_(std::move(log)) {}

  // Returns when each is answered or given up. What is given up will be leased again.
  void deliver(std::vector<Report> reports);

 private:
  // Adds to `again` those that need another try.
  void post(std::span<Report> reports, std::vector<Report>& again);
  void refused(Report& report, const std::string& why, std::vector<Report>& again);

  Transport& transport_;
  std::string route_;
  Log log_;
  bool busy_ = false;
};

// The answers of a request to renew or to report, also when it was refused as a whole.
Json answers_to(Transport& transport, const std::string& route, std::string_view body,
                Seconds patience, std::chrono::milliseconds timeout, const std::stop_token& stop);

}  // namespace freshet::sdk
