#include <unistd.h>

#include "cli/stream_client.h"
#include "cli/stream_commands.h"
#include "cli/terminal.h"
#include "freshet/publisher.h"
#include "platform/descriptor.h"
#include "stream/host/message_batch.h"

namespace freshet {
namespace {

// Visits each line of standard input as soon as it is whole, without its line end.
Status each_input_line(const std::function<Status(std::string_view)>& visit) {
  std::string chunk(256 << 10, '\0');
  std::string line;
  while (true) {
    const ssize_t size =
        uninterrupted([&] { return read(STDIN_FILENO, chunk.data(), chunk.size()); });
    if (size < 0) return file_error("read", "standard input");
    if (size == 0) return line.empty() ? Status() : visit(line);
    std::string_view rest(chunk.data(), static_cast<size_t>(size));
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      line += rest.substr(0, end);
      if (line.ends_with('\r')) line.pop_back();
      FRESHET_TRY(visit(line));
      line.clear();
      rest.remove_prefix(end + 1);
    }
    line += rest;
    // Its end may never come, and the visitor will refuse it as it is.
    if (line.size() > 2 * kMaxMessageBytes) return visit(line);
  }
}

sdk::Message message_of(std::string_view text, const PublishOptions& options) {
  if (!options.key.empty()) return {text, options.key};
  const std::string& separator = options.key_separator;
  const size_t split = separator.empty() ? std::string_view::npos : text.find(separator);
  if (split == std::string_view::npos) return {text};
  return {text.substr(split + separator.size()), text.substr(0, split)};
}

Status publish_messages(const sdk::Client& client, const PublishOptions& options) {
  sdk::Publisher publisher(client, options.name, {.producer = options.producer});
  size_t count = 0;
  const auto send = [&](std::string_view text) -> Status {
    const sdk::Message message = message_of(text, options);
    if (UserMessage{message.value, message.key}.bytes() > kMaxMessageBytes) {
      return fail(ErrorKind::kTooLarge,
                  "message {} has more than {} bytes; those before it are published", count + 1,
                  kMaxMessageBytes);
    }
    publisher.publish(message, options.partition);
    ++count;
    return {};
  };
  for (const std::string& text : options.messages) FRESHET_TRY(send(text));
  const Status all_sent = options.messages.empty() ? each_input_line(send) : Status();
  publisher.flush();
  FRESHET_TRY(all_sent);
  return print(fmt::format("published {}\n", counted(count, "message")));
}

}  // namespace

Status run_stream_publish(const Remote& remote, const PublishOptions& options) {
  FRESHET_ASSIGN(const OpenStream stream, open_stream(remote, options.name));
  return catching([&] { return publish_messages(stream.client, options); });
}

}  // namespace freshet
