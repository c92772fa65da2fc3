#include "cli/command_line.h"

#include <cstdlib>

#include "cli/flags.h"
#include "cli/serve.h"
#include "cli/terminal.h"
#include "graph/view.h"
#include "table/date_text.h"

namespace freshet {
namespace {

std::optional<TableFormat> format_named(const std::string& name) {
  if (name == "csv") return TableFormat::kCsv;
  if (name == "jsonl") return TableFormat::kJsonLines;
  return std::nullopt;
}

std::optional<DecimalMark> mark_named(const std::string& name) {
  if (name == "point" || name == "dot" || name == ".") return DecimalMark::kPoint;
  if (name == "comma" || name == ",") return DecimalMark::kComma;
  return std::nullopt;
}

std::optional<char> delimiter_named(const std::string& name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "comma") return ',';
  if (name == "semicolon") return ';';
  if (name.size() != 1 || name.find_first_of("\"\r\n") == 0) return std::nullopt;
  return name.front();
}

void add_format(CLI::App& command, TableFormat& format) {
  add_read_option(command, "--format", format, format_named, "csv or jsonl",
                  "What to print (csv by default)");
}

void add_value_flags(CLI::App& command, TableOptions& options) {
  add_read_option(command, "--decimal", options.decimal, mark_named, "point or comma",
                  "The decimal mark");
  add_read_option(command, "--date-format", options.date_order, date_order_of, "dmy, mdy or ymd",
                  "The order in a date such as 01/02/2026");
  command.add_flag("--create-missing", options.create_missing,
                   "Make an empty node for each link target that does not exist");
}

void add_table_flags(CLI::App& command, TableOptions& options) {
  command.add_option("--encoding", options.encoding,
                     "The file's encoding, such as UTF-8, Windows-1250 or Shift_JIS");
  add_read_option(command, "--delimiter", options.delimiter, delimiter_named,
                  "one character or 'tab'", "What separates cells");
  add_number(command, "--header-row", options.header_line, 1, kAnyNumber,
             "The line that holds the header, from 1");
  add_number(command, "--footer-rows", options.footer_rows, 0, kAnyNumber,
             "How many rows at the end to skip, blank ones aside; 0 keeps every row");
  add_value_flags(command, options);
  command.footer(
      "Encoding, delimiter, header row, decimal mark and date order are found from the\n"
      "file. A message asks for a flag only where the file leaves doubt.");
}

class CommandLine {
 public:
  CommandLine() {
    // CLI11's envname would be applied for every command, and so overwrite the chosen one's flag.
    const char* url = std::getenv("FRESHET_URL");
    if (url != nullptr && *url != '\0') remote_.url = url;
    app_.set_version_flag("--version", "freshet " FRESHET_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("`freshet COMMAND --help` describes a command.");
    add_serve();
    add_eval();
    add_import();
    add_export();
    add_get();
    add_set();
    add_why();
    add_watch();
    add_model();
    add_stream_commands(add_group("stream", "Make, write and read streams"), remote_, chosen_);
    add_cluster_commands(add_group("cluster", "Show and change the nodes"), remote_, chosen_);
  }

  int run(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& asked_for_help) {
      return app_.exit(asked_for_help);
    } catch (const CLI::ParseError& error) {
      return misused(error.what(), argc > 1 ? argv[1] : "");
    }
    if (!chosen_) return misused("a command is needed", "");
    const Status status = chosen_();
    if (!status.ok()) print_error(status.error().message);
    return status.ok() ? 0 : 1;
  }

 private:
  int misused(std::string message, std::string_view first_word) {
    std::string command;
    for (const CLI::App* at = &app_; !at->get_subcommands().empty();) {
      at = at->get_subcommands().front();
      command += at->get_name() + " ";
    }
    if (command.empty() && !first_word.empty() && !first_word.starts_with('-')) {
      message = fmt::format("there is no command {}{}", quote(first_word),
                            suggestion(first_word, names_));
    }
    print_error(fmt::format("{}\nsee `freshet {}--help`", message, command));
    return 2;
  }

  CLI::App& add_group(std::string_view name, const std::string& help) {
    names_.push_back(name);
    return *app_.add_subcommand(std::string(name), help)->footer("");
  }

  CLI::App& add_command(std::string_view name, const std::string& help,
                        std::function<Status()> action) {
    CLI::App& command = add_group(name, help);
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    return command;
  }

  template <typename Options>
  CLI::App& add_remote_command(std::string_view name, const std::string& help,
                               Status (*action)(const Remote&, const Options&),
                               const Options& options) {
    CLI::App& command =
        add_command(name, help, [this, action, &options] { return action(remote_, options); });
    add_url(command, remote_);
    command.add_option("--space", remote_.space, "The space")->capture_default_str();
    return command;
  }

  void add_serve() {
    constexpr uint64_t kMostShards = 1024;
    constexpr double kYearSeconds = 365.0 * 24 * 3600;
    CLI::App& command = add_command("serve", "Run a server", [this] { return serve(serve_); });
    command.add_option("--data", serve_.data, "The folder that keeps the data; made if missing")
        ->required()
        ->type_name("DIR");
    command.add_option("--http", serve_.http, "Where to listen; port 0 picks a free one")
        ->capture_default_str()
        ->type_name("HOST:PORT");
    command.add_option("--model", serve_.model_file, "A model to put in force at the start")
        ->type_name("FILE");
    add_number(command, "--shards", serve_.shards, 1, kMostShards,
               "Threads that hold spaces; fixed when the folder is made");
    add_number(command, "--snapshot-after-bytes", serve_.snapshot_after_bytes, 1, kAnyNumber,
               "The least growth of the journal that starts a snapshot");
    command
        .add_option("--feed-retention", serve_.feed_retention_seconds,
                    "How long the change feed keeps what a snapshot has replaced")
        ->check(CLI::Range(0.0, kYearSeconds).description(""))
        ->capture_default_str()
        ->type_name("SECONDS");
    add_kafka_flags(command);
    add_cluster_flags(command);
  }

  void add_kafka_flags(CLI::App& command) {
    CLI::Option* kafka =
        command.add_option("--kafka", serve_.kafka, "Where to listen for Kafka's clients");
    kafka->type_name("HOST:PORT");
    add_number(command, "--kafka-auto-create", serve_.kafka_auto_create, 1, kMaxStreamPartitions,
               "Create a topic on first use, with this many partitions")
        ->needs(kafka);
  }

  void add_cluster_flags(CLI::App& command) {
    CLI::Option* node =
        add_number(command, "--node", serve_.node, 1, kMaxMemberId, "This node's number");
    CLI::Option* key = command.add_option("--cluster-key-file", serve_.cluster_key_file,
                                          "A secret that every node has");
    CLI::Option* peers =
        command.add_option("--peers", serve_.peers, "The nodes' UDP addresses, this one's too");
    peers->type_name("1=HOST:PORT,...")->needs(node)->needs(key);
    node->needs(peers);
    key->type_name("FILE")->needs(peers);
    command
        .add_option("--multicast", serve_.multicast,
                    "A group by which to reach several nodes with one send")
        ->type_name("GROUP:PORT")
        ->needs(peers);
  }

  void add_eval() {
    CLI::App& command = add_command("eval", "Compute a model over tables, with no server",
                                    [this] { return run_eval(eval_); });
    command
        .add_option("tables", eval_.tables, "CSV or JSON Lines; TYPE may be TYPE.LINK, and FILE -")
        ->required()
        ->type_name("TYPE=FILE");
    command.add_option("--model", eval_.model_file, "The model")->required()->type_name("FILE");
    command.add_option("--show", eval_.show, "What to print; by default the first file's type")
        ->type_name("TYPE");
    add_format(command, eval_.format);
    add_table_flags(command, eval_.reading);
  }

  void add_import() {
    CLI::App& command =
        add_remote_command("import", "Check a table, then load it", run_import, import_);
    command.add_option("file", import_.file, "CSV or JSON Lines; - is standard input")
        ->required()
        ->type_name("FILE");
    command
        .add_option("--type", import_.table, "The rows' type, or TYPE.LINK for a table of links")
        ->required();
    add_table_flags(command, import_.reading);
  }

  void add_export() {
    CLI::App& command =
        add_remote_command("export", "Print a type's nodes as a table", run_export, export_);
    command.add_option("--type", export_.table, "The type, or TYPE.LINK for a table of links")
        ->required();
    command.add_option("--where", export_.where, "Only the nodes for which this is true")
        ->type_name("FORMULA");
    add_format(command, export_.format);
  }

  void add_get() {
    CLI::App& command =
        add_remote_command("get", "Print a node, or one field or link", run_get, get_);
    command.add_option("node", get_.node, "An id, or ID.FIELD")->required();
    command.add_option("field", get_.field, "A field or link, where ID.FIELD is an id too");
    command.add_flag("--json", get_.json, "Print JSON");
  }

  void add_set() {
    CLI::App& command =
        add_remote_command("set", "Change a node's fields and links", run_set, set_);
    command.add_option("node", set_.node, "Its id")->required();
    command
        .add_option("settings", set_.settings,
                    "No VALUE resets a field or clears a link; | separates a link's targets")
        ->type_name("FIELD=VALUE");
    command.add_option("--type", set_.type, "Create the node, with this type, if it is missing");
    add_value_flags(command, set_.reading);
  }

  void add_why() {
    CLI::App& command =
        add_remote_command("why", "Print the formula and the inputs behind a value", run_why, why_);
    command.add_option("value", why_.value, "The value to explain")
        ->required()
        ->type_name("ID.FIELD");
    add_number(command, "--depth", why_.depth, 0, kMaxWhyDepth,
               fmt::format("Levels of inputs to show ({} by default)", why_.depth));
    add_number(command, "--width", why_.width, 0, kMaxWhySteps,
               fmt::format("Neighbours to show on each link ({} by default)", why_.width));
  }

  void add_watch() {
    CLI::App& command =
        add_remote_command("watch", "Print changes as they happen", run_watch, watch_);
    command.add_option("--type", watch_.type, "Only changes to this type");
    command
        .add_option("--fields", watch_.fields, "Only changes to these fields, with commas between")
        ->delimiter(',');
    add_number(command, "--from", watch_.from, 0, kAnyNumber, "Start after this position, not now");
    add_number(command, "--count", watch_.count, 1, kAnyNumber, "Stop after this many events");
    command.add_flag("--json", watch_.json, "Print each event as a line of JSON");
  }

  void add_model() {
    CLI::App& command =
        add_remote_command("model", "Print the model, or replace it", run_model, model_);
    CLI::Option* file =
        command.add_option("file", model_.file, "The new model; - is standard input")
            ->type_name("FILE");
    command.add_flag("--force", model_.force, "Replace it even if that drops stored data")
        ->needs(file);
  }

  CLI::App app_{"Freshet keeps derived values fresh across a graph of records.", "freshet"};
  std::vector<std::string_view> names_;
  std::function<Status()> chosen_;
  Remote remote_;
  ServeOptions serve_;
  EvalOptions eval_;
  ImportOptions import_;
  ExportOptions export_;
  GetOptions get_;
  SetOptions set_;
  WhyOptions why_;
  WatchOptions watch_;
  ModelOptions model_;
};

}  // namespace

int run_command_line(int argc, const char* const* argv) { return CommandLine().run(argc, argv); }

}  // namespace freshet
