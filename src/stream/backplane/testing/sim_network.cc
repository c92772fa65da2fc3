#include "stream/backplane/testing/sim_network.h"

#include <algorithm>
#include <charconv>

namespace freshet {
namespace {

constexpr std::string_view kHostPrefix = "host-";
constexpr NetAddress kSimGroup{.port = 2};

NetAddress sim_address(SimHost host) { return {.scope = host, .port = 1}; }

}  // namespace

class SimNetwork::Port final : public Network {
 public:
  Port(SimNetwork& network, SimHost number) : host(number), network_(network) {}

  Result<NetAddress> resolve(std::string_view name) override {
    SimHost named = 0;
    if (!name.starts_with(kHostPrefix) ||
        std::from_chars(name.begin() + kHostPrefix.size(), name.end(), named).ec != std::errc()) {
      return fail(ErrorKind::kUnknown, "no host is called {}", name);
    }
    return sim_address(named);
  }

  std::string describe(const NetAddress& address) const override { return name(address.scope); }

  std::optional<NetAddress> group() const override {
    if (network_.faults_.multicast == SimMulticast::kOff) return std::nullopt;
    return kSimGroup;
  }

  size_t datagram_room() const override { return network_.faults_.link_bytes; }

  void send(std::span<const Burst> bursts) override {
    for (const Burst& burst : bursts) {
      for (size_t at = 0; at < burst.bytes.size(); at += burst.datagram_bytes) {
        network_.send(host, burst.to, burst.bytes.substr(at, burst.datagram_bytes));
      }
    }
  }

  const SimHost host;
  std::chrono::sys_time<std::chrono::nanoseconds> busy_until;  // of its way in

 private:
  SimNetwork& network_;
};

SimNetwork::SimNetwork(uint64_t seed) : random_(seed) {}
SimNetwork::~SimNetwork() = default;

Network& SimNetwork::host(SimHost host) {
  std::unique_ptr<Port>& port = ports_[host];
  if (!port) port = std::make_unique<Port>(*this, host);
  return *port;
}

std::string SimNetwork::name(SimHost host) { return fmt::format("{}{}", kHostPrefix, host); }

void SimNetwork::block(SimHost from, SimHost to) { blocked_.emplace(from, to); }

void SimNetwork::split(std::span<const SimHost> side) {
  for (const auto& [other, port] : ports_) {
    if (std::find(side.begin(), side.end(), other) != side.end()) continue;
    for (const SimHost host : side) {
      block(host, other);
      block(other, host);
    }
  }
}

void SimNetwork::ring(std::span<const SimHost> order) {
  for (size_t from = 0; from < order.size(); ++from) {
    for (size_t step = 2; step + 1 < order.size(); ++step) {
      block(order[from], order[(from + step) % order.size()]);
    }
  }
}

void SimNetwork::block_multicast(SimHost to) { deaf_to_multicast_.insert(to); }

void SimNetwork::heal() {
  blocked_.clear();
  deaf_to_multicast_.clear();
}

Time SimNetwork::next_arrival() const {
  return flights_.empty() ? Time::max() : flights_.front().arrival;
}

std::optional<SimDatagram> SimNetwork::take() {
  if (next_arrival() > now_) return std::nullopt;
  std::pop_heap(flights_.begin(), flights_.end());
  SimDatagram datagram = std::move(flights_.back().datagram);
  flights_.pop_back();
  return datagram;
}

void SimNetwork::send(SimHost from, const NetAddress& to, std::string_view bytes) {
  ++counts_.sent;
  if (to != kSimGroup) {
    if (const auto port = ports_.find(to.scope); port != ports_.end()) {
      carry(from, *port->second, bytes);
    }
    return;
  }
  ++counts_.multicast;
  if (faults_.multicast != SimMulticast::kOn) return;
  for (const auto& [host, port] : ports_) {
    if (host != from && !deaf_to_multicast_.contains(host)) carry(from, *port, bytes);
  }
}

void SimNetwork::carry(SimHost from, Port& to, std::string_view bytes) {
  if (blocked_.contains({from, to.host}) || bytes.size() > faults_.path_bytes) {
    ++counts_.blocked;
    return;
  }
  if (chance(faults_.loss)) {
    ++counts_.lost;
    return;
  }
  Time arrival = now_;
  if (const uint64_t rate = faults_.bytes_per_second; rate != 0) {
    const auto time_for = [&](size_t size) {
      return std::chrono::nanoseconds(size * 1'000'000'000 / rate);
    };
    if (to.busy_until > now_ + time_for(faults_.queue_bytes)) {
      ++counts_.overflowed;
      return;
    }
    if (to.busy_until < now_) to.busy_until = now_;
    to.busy_until += time_for(bytes.size());
    arrival = std::chrono::ceil<Duration>(to.busy_until);
  }
  SimDatagram datagram{to.host, sim_address(from), std::string(bytes)};
  if (chance(faults_.duplication)) {
    ++counts_.duplicated;
    launch(arrival, datagram);
  }
  launch(arrival, std::move(datagram));
}

void SimNetwork::launch(Time arrival, SimDatagram datagram) {
  arrival += faults_.delay;
  if (chance(faults_.reordering)) {
    ++counts_.reordered;
    arrival += Duration(random_() % (faults_.reorder_delay.count() + 1));
  }
  if (chance(faults_.garbling)) {
    ++counts_.garbled;
    const size_t at = random_() % datagram.bytes.size();
    if (chance(0.25)) {
      datagram.bytes.resize(at);
    } else {
      datagram.bytes[at] = static_cast<char>(datagram.bytes[at] ^ (1 << (random_() % 8)));
    }
  }
  flights_.push_back({arrival, launched_++, std::move(datagram)});
  std::push_heap(flights_.begin(), flights_.end());
}

bool SimNetwork::chance(double probability) {
  return probability > 0 && static_cast<double>(random_() >> 11) * 0x1p-53 < probability;
}

}  // namespace freshet
