#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/network.h"
#include "stream/backplane/beacons.h"
#include "stream/backplane/cluster_key.h"
#include "stream/backplane/contact.h"
#include "stream/backplane/fan_out.h"
#include "stream/backplane/handshake.h"
#include "stream/backplane/inflow.h"
#include "stream/backplane/listener.h"
#include "stream/backplane/outbox.h"
#include "stream/backplane/outflow.h"
#include "stream/backplane/report_timer.h"
#include "stream/backplane/symptoms.h"

namespace freshet {

// What all of a backplane's links share.
struct LinkSurroundings {
  const BackplaneOptions& options;
  const ClusterKey& key;
  Network& network;
  BackplaneListener& listener;
  BackplaneCounters& counters;
  DatagramOutbox& outbox;
};

// All that passes between this member and one other. It outlasts the peer's restarts and its
// removal, so that offsets never go back and an old datagram is never taken for a new one.
class PeerLink {
 public:
  PeerLink(MemberId member, const LinkSurroundings& around);

  // An empty name makes it a stranger.
  void set_name(std::string name);
  bool added_at(const NetAddress& address) const { return added_address_ == address; }

  // Null unless that run is the accepted one.
  Cipher* cipher(uint64_t run) const { return run == handshake_.run() ? cipher_.get() : nullptr; }

  // Each takes a datagram that is authentic, and returns false if it is not news.
  bool on_report(Time now, const NetAddress& from, const DatagramHeader& header,
                 const PeerReport& report);
  bool on_data(Time now, uint64_t number, const DataAddress& address, std::string_view body);
  bool on_beacon(Time now, const DatagramHeader& header);

  void note(Time now, Symptom symptom, uint64_t detail) { symptoms_.note(now, symptom, detail); }

  void publish(Traffic traffic, const std::shared_ptr<const CachedMessage>& message);
  uint64_t backlog(Traffic traffic) const;

  // The steps of a flush, in order.
  void review(Time now, bool heartbeat);
  void send_reports(Time now, bool heartbeat);
  void resend(Traffic traffic);
  std::optional<Outlet> outlet(Traffic traffic);
  Time deadline(Time now);

  bool up() const { return up_; }
  bool allows_jumbo() const { return !up_ || jumbo_.ours_arrive(); }
  // False for a stranger that has fallen silent or has not proved itself.
  bool active() const { return active_; }
  PeerHealth health(Time now) const;

 private:
  struct Answer {
    NetAddress to;
    uint64_t challenge = 0;
  };

  void accept_run(Time now, const DatagramHeader& header);
  void take_offers(const PeerReport& report);
  void take_receipts(const PeerReport& report);
  void look_up();
  void update_contact(Time now);
  PeerState judge(Time now) const;
  std::string problem(Time now) const;
  PeerReport make_report(Time now, bool asks) const;
  void send_answer(Time now, const Answer& answer);

  MemberId member_;
  LinkSurroundings around_;
  std::string name_;
  std::optional<NetAddress> added_address_;
  std::string lookup_problem_;
  bool renamed_ = false;  // since the last flush

  Handshake handshake_;
  std::optional<Answer> answer_;  // owed to a run that is not accepted
  std::unique_ptr<Cipher> cipher_;
  // The highest numbers of the accepted run's datagrams.
  uint64_t seen_ = 0;
  uint64_t seen_report_ = 0;

  Contact contact_;
  Symptoms symptoms_;
  Time patient_until_;  // no contact before then is only a slow start
  bool up_ = false;
  bool active_ = false;
  bool given_up_ = false;  // nothing is cached for it
  // As the listener was last told.
  PeerState state_ = PeerState::kConnecting;
  bool told_up_ = false;

  Beacons multicast_;
  Beacons jumbo_;

  std::array<Outflow, kTrafficKinds> outflows_;
  std::array<Inflow, kTrafficKinds> inflows_;
  bool inflows_started_ = false;  // in the accepted run
  ReportTimer timer_;
};

}  // namespace freshet
