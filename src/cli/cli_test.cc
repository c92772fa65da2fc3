#include <gmock/gmock.h>

#include "cli/event_stream.h"
#include "cli/terminal.h"

namespace freshet {
namespace {

TEST(Terminal, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("é \x1b[2J\a\x7f\u009b\xff\r\n\t"), R"(é \x1b[2J\x07\x7f\x9b\xff\x0d\n\t)");
  EXPECT_EQ(printable("ě€😀"), "ě€😀");
}

TEST(Terminal, CountsInWords) {
  EXPECT_EQ(counted(1, "row"), "1 row");
  EXPECT_EQ(counted(100, "row"), "100 rows");
  EXPECT_EQ(counted(1'111'111, "row"), "1,111,111 rows");
}

TEST(EventStream, MovesItsPositionOnlyWithWholeEventsAndHeartbeats) {
  EventStream events;
  events.add(": from 4\n\nid: 5\nevent: change\ndata: {\"id\"");
  EXPECT_FALSE(events.next());
  EXPECT_EQ(events.position(), 4);

  events.add(":\"a\"}\n\n: at 9\n\n");
  EXPECT_THAT(events.next(), testing::Optional(testing::FieldsAre("change", R"({"id":"a"})")));
  EXPECT_EQ(events.position(), 5);
  EXPECT_FALSE(events.next());
  EXPECT_EQ(events.position(), 9);
}

}  // namespace
}  // namespace freshet
