#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "topo/machine/machine.hpp"

namespace topo {

/// The NCCL or RCCL that a program on a machine gets unless it brings its own.
struct InstalledLibrary {
  std::string release;  ///< as `--for` takes it: `nccl-2.28.9`, or `rocm-7.2.0` where only ROCm's shows
  std::string path;

  friend auto operator<=>(const InstalledLibrary&, const InstalledLibrary&) = default;
};

/// `library` is `nccl` or `rccl`. Nothing is loaded.
std::optional<InstalledLibrary> findInstalledLibrary(const Machine& machine, std::string_view library);

}  // namespace topo
