#include "gateway/kafka/consumer_group.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

using std::chrono::seconds;

// Sessions last 10 s, and rebalances 60 s.
class ConsumerGroupTest : public testing::Test {
 protected:
  void join(const std::string& id, const std::vector<std::string>& protocols = {"range"},
            const std::string& instance = "") {
    GroupMember member{
        .instance = instance, .session_timeout = seconds(10), .rebalance_timeout = seconds(60)};
    for (const std::string& name : protocols) member.protocols.push_back({name, ""});
    const bool known = group_.record().members.contains(id);
    joined_.erase(id);
    group_.join({known ? id : "", id, "consumer", member}, now_,
                [this, id](KafkaCode code, auto&&...) { joined_[id] = code; });
  }

  void sync(const std::string& id) {
    synced_.erase(id);
    group_.sync(caller(id), {}, now_, [this, id](KafkaCode code, auto&&) { synced_[id] = code; });
  }

  void form_pair() {
    join("a");
    join("b");
    join("a");
    sync("a");
    group_.stored(group_.record().generation, true, now_);
    ASSERT_EQ(group_.phase(), GroupPhase::kStable);
  }

  // Only `beating` sends heartbeats.
  void pass(int count, const std::string& beating = "") {
    for (int i = 0; i < count; ++i) {
      now_ += seconds(1);
      group_.heartbeat(caller(beating), now_);
      group_.expire(now_);
    }
  }

  GroupCaller caller(const std::string& id) const { return {id, "", group_.record().generation}; }
  bool has(const std::string& id) const { return group_.record().members.contains(id); }

  Time now_;
  ConsumerGroup group_{{}, now_};
  std::map<std::string, KafkaCode> joined_;
  std::map<std::string, KafkaCode> synced_;
};

TEST_F(ConsumerGroupTest, DropsASilentMember) {
  form_pair();
  pass(9, "b");
  EXPECT_TRUE(has("a"));
  pass(1, "b");
  EXPECT_EQ(group_.heartbeat(caller("a"), now_), KafkaCode::kUnknownMemberId);
  EXPECT_EQ(group_.heartbeat(caller("b"), now_), KafkaCode::kRebalanceInProgress);
  join("b");
  EXPECT_EQ(group_.record().leader, "b");
}

TEST_F(ConsumerGroupTest, WaitsForALiveMemberUntilTheRebalanceTimesOut) {
  join("a");
  join("b");
  pass(59, "a");
  EXPECT_FALSE(joined_.contains("b"));
  pass(1, "a");
  EXPECT_EQ(joined_.at("b"), KafkaCode::kNone);
  EXPECT_FALSE(has("a"));
}

TEST_F(ConsumerGroupTest, ReleasesFollowersWhenTheLeaderNeverSyncs) {
  join("a");
  join("b");
  join("a");
  sync("b");
  pass(10);
  EXPECT_EQ(synced_.at("b"), KafkaCode::kRebalanceInProgress);
  EXPECT_TRUE(has("b"));
}

TEST_F(ConsumerGroupTest, HandsOutAssignmentsOnlyOnceTheyAreStored) {
  join("a");
  sync("a");
  EXPECT_TRUE(group_.take_unstored());
  group_.stored(group_.record().generation - 1, true, now_);
  EXPECT_FALSE(synced_.contains("a"));
  EXPECT_EQ(group_.may_commit(caller("a"), now_), KafkaCode::kRebalanceInProgress);
  group_.stored(group_.record().generation, false, now_);
  EXPECT_EQ(synced_.at("a"), KafkaCode::kCoordinatorNotAvailable);
}

TEST_F(ConsumerGroupTest, AFollowerThatJoinsAgainStartsNoRebalance) {
  form_pair();
  join("b");
  EXPECT_EQ(joined_.at("b"), KafkaCode::kNone);
  EXPECT_EQ(group_.phase(), GroupPhase::kStable);
  join("a");
  EXPECT_EQ(group_.phase(), GroupPhase::kJoining);
}

TEST_F(ConsumerGroupTest, ChoosesAProtocolThatAllHave) {
  join("a", {"sticky", "range"});
  join("b", {"other"});
  EXPECT_EQ(joined_.at("b"), KafkaCode::kInconsistentGroupProtocol);
  join("b", {"other", "range"});
  join("a", {"sticky", "range"});
  EXPECT_EQ(group_.record().protocol, "range");
}

TEST_F(ConsumerGroupTest, AStaticMemberFencesItsFormerSelf) {
  join("old", {"range"}, "till");
  join("new", {"range"}, "till");
  EXPECT_EQ(joined_.at("new"), KafkaCode::kNone);
  EXPECT_EQ(group_.heartbeat({"old", "till", 1}, now_), KafkaCode::kFencedInstanceId);
  EXPECT_EQ(group_.leave({"", "till"}, now_), KafkaCode::kNone);
  EXPECT_EQ(group_.phase(), GroupPhase::kEmpty);
}

TEST_F(ConsumerGroupTest, TakesCommitsFromOutsideOnlyWhileItIsEmpty) {
  EXPECT_EQ(group_.may_commit({}, now_), KafkaCode::kNone);
  form_pair();
  EXPECT_EQ(group_.may_commit({}, now_), KafkaCode::kUnknownMemberId);
}

}  // namespace
}  // namespace freshet
