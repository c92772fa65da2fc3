#include <csignal>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  // A closed pipe or socket is then an error from write(), and not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  return freshet::run_command_line(argc, argv);
}
