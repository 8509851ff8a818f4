#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topo/machine/machine.hpp"

namespace topo {

/// A variable's value as a library would find it.
struct Setting {
  std::string name;
  std::string value;
  std::string origin;        ///< `the environment`, `/etc/nccl.conf:3`
  bool isAssignment = true;  ///< otherwise `name` is all of a line without `=`, which sets nothing

  bool sets(std::string_view variable) const { return isAssignment && name == variable; }
};

/// How a release finds and reads its files of settings.
struct SettingsFiles {
  std::string_view name = "nccl";  ///< for /etc/nccl.conf and ~/.nccl.conf
  bool heedsConfFile = false;      ///< NCCL_CONF_FILE then stands in for the file in the home
  bool takesHomeVariable = false;  ///< otherwise the home is the password database's
  bool keepsCarriageReturns = false;
};

/// Each line that is no comment, split at `=`; one without it sets nothing. Nothing is stripped, since the
/// libraries strip nothing.
std::vector<Setting> parseSettingsFile(const std::string& path, std::string_view text,
                                       const SettingsFiles& files);

/// NCCL_CONF_FILE or else the file in the home, and then the one in /etc.
std::vector<std::string> settingsFilePaths(const Machine& machine, const SettingsFiles& files);

/// The lines of those files.
std::vector<Setting> readSettingsFiles(const Machine& machine, const SettingsFiles& files);

/// Looks in the environment, and then in those lines.
std::optional<Setting> findSetting(const Machine& machine, std::string_view variable,
                                   std::span<const Setting> lines);

/// `path` as an absolute one; a relative path starts where the machine's process stands.
std::string absolutePath(const Machine& machine, const std::string& path);

}  // namespace topo
