#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// A variable's value as a library would find it.
struct Setting {
  std::string value;
  std::string origin;  ///< `the environment`, `/etc/nccl.conf:3`
};

/// Looks in the environment, then in NCCL_CONF_FILE or else `~/.NAME.conf`, then in `/etc/NAME.conf`.
std::optional<Setting> findSetting(const Machine& machine, std::string_view variable,
                                   std::string_view configName);

/// `path` as an absolute one; a relative path starts where the machine's process stands.
std::string absolutePath(const Machine& machine, const std::string& path);

}  // namespace topo
