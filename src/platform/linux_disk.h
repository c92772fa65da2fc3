#pragma once

#include <memory>

#include "base/disk.h"

namespace freshet {

// The machine's file systems, for any number of threads. From this call on the process ignores
// SIGXFSZ, so that a limit on the size of files is a full disk like any other.
std::unique_ptr<Disk> make_linux_disk();

}  // namespace freshet
