#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "streams/world.h"

namespace freshet {

// Injects faults that the cluster must survive, and later takes them all away.
class Nemesis {
 public:
  explicit Nemesis(StreamWorld& world);

  // One fault, which undoes itself after a while.
  void strike();
  // Starts the machines that have stopped by themselves, and judges why they did.
  void tend();
  void heal();

  // From now on the machine's stored records may be damaged, if another copy has them.
  void allow_damage(MemberId victim) { damage_victim_ = victim; }
  // It is never started again.
  void retire(MemberId id);
  bool is_retired(MemberId id) const { return retired_.contains(id); }
  void restart(StreamMachine& machine);

 private:
  // As often as not, an appender.
  MemberId choose_victim(const std::vector<MemberId>& running);
  void partition(MemberId victim);
  void spoil_network();
  void crash(StreamMachine& machine);
  void cut_all_power();
  void upset_disk(StreamMachine& machine);
  void damage_records();
  void damage_ledger(StreamMachine& machine);
  void overwrite(SimDisk& disk, const std::string& path, uint64_t offset, std::string_view old,
                 std::string_view with);
  void later(std::function<void()> undo);

  StreamWorld& world_;
  NetworkFaults calm_;
  std::vector<int> kinds_;  // that this run uses
  std::set<MemberId> retired_;
  std::set<MemberId> resting_;  // down on purpose
  std::set<MemberId> ledger_damaged_;
  MemberId damage_victim_ = 0;
  uint64_t partitions_ = 0;  // only the last one's end heals the network
  bool healed_ = false;
};

}  // namespace freshet
