#include <thread>

#include "broker.h"
#include "freshet/publisher.h"
#include "freshet/reader.h"

namespace freshet {
namespace {

class FreshetBroker final : public BenchBroker {
 public:
  FreshetBroker(const sdk::Client& client, const std::string& stream, bool synced)
      : publisher_(client, stream), reader_(client, stream, {.level = 2, .synced = synced}) {}

  void subscribe(Receiver receiver) override {
    thread_ = std::jthread([this, receiver = std::move(receiver)](const std::stop_token& stop) {
      const auto on_message = [&](const sdk::Delivery& delivery) {
        receiver(delivery.value.value_or(""));
        return true;
      };
      reader_.read(on_message, nullptr, stop);
    });
  }

  void publish(std::string_view value) override { publisher_.publish(value); }
  void flush() override { publisher_.flush(); }

 private:
  sdk::Publisher publisher_;
  sdk::Reader reader_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<BenchBroker> open_freshet(const std::string& url, const std::string& stream,
                                          bool synced) {
  return std::make_unique<FreshetBroker>(sdk::Client(url), stream, synced);
}

}  // namespace freshet
