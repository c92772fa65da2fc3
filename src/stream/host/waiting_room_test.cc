#include "stream/host/waiting_room.h"

#include <gmock/gmock.h>

namespace freshet {
namespace {

TEST(WaitingRooms, ALineKeepsItsOrderAndHoldsUpNoOther) {
  std::string served;
  const auto after = [&](Duration patience, char name) {
    return [&served, patience, name](Duration waited) {
      if (waited >= patience) served += name;
      return waited >= patience;
    };
  };
  WaitingRoom room;
  const Time start;
  room.enter({"s", 0}, start, after(Duration(10), 'a'));
  room.enter({"s", 0}, start, after({}, 'b'));
  room.enter({"s", 1}, start, after({}, 'c'));
  room.try_again(start + Duration(9));
  EXPECT_EQ(served, "c");
  room.try_again(start + Duration(10));
  EXPECT_EQ(served, "cab");
  EXPECT_TRUE(room.empty());
}

}  // namespace
}  // namespace freshet
