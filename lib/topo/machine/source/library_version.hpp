#pragma once

#include <optional>
#include <string>

namespace topo {

/// The release that an open library of NCCL or RCCL states in its own bytes, as `nccl-2.28.9`; nothing for
/// any other file. It reads only as far as that statement, which comes long before the kernels.
std::optional<std::string> readLibraryRelease(int descriptor);

}  // namespace topo
