#include "topo/machine/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "topo/base/text.hpp"

namespace topo {
namespace {

std::optional<std::string> usersFile(const Machine& machine, const SettingsFiles& files) {
  const auto named = files.heedsConfFile ? machine.ask(Topic::Environment, "NCCL_CONF_FILE") : std::nullopt;
  if (named && !named->empty()) return absolutePath(machine, *named);
  const auto variable = machine.ask(Topic::Environment, "HOME");
  const auto account = machine.ask(Topic::Environment, kAccountHome);
  // An old snapshot does not hold the account's home, which is nearly always the same.
  const auto& home = (files.takesHomeVariable && variable) || !account ? variable : account;
  return home ? std::optional(fmt::format("{}/.{}.conf", *home, files.name)) : std::nullopt;
}

}  // namespace

std::vector<Setting> parseSettingsFile(const std::string& path, std::string_view text,
                                       const SettingsFiles& files) {
  std::vector<Setting> settings;
  for (int number = 1; !text.empty(); ++number) {
    auto line = takeUpTo(text, '\n');
    if (!files.keepsCarriageReturns && line.ends_with('\r')) line.remove_suffix(1);
    // A carriage return alone ends no line for the libraries, so a comment swallows what follows it.
    if (line.starts_with('#'))
      line.remove_prefix(std::min({line.find("\rNCCL_"), line.find("\rRCCL_"), line.size()}));
    if (trimmed(line).empty()) continue;
    const bool isAssignment = contains(line, "=");
    const auto name = takeUpTo(line, '=');
    settings.push_back(
        {std::string(name), std::string(line), fmt::format("{}:{}", path, number), isAssignment});
  }
  return settings;
}

std::vector<std::string> settingsFilePaths(const Machine& machine, const SettingsFiles& files) {
  std::vector<std::string> paths;
  if (auto homeFile = usersFile(machine, files)) paths.push_back(std::move(*homeFile));
  paths.push_back(fmt::format("/etc/{}.conf", files.name));
  return paths;
}

std::vector<Setting> readSettingsFiles(const Machine& machine, const SettingsFiles& files) {
  std::vector<Setting> settings;
  const auto paths = settingsFilePaths(machine, files);
  for (const auto& path : paths) {
    // The library cannot read a file in a home that is not this user's either.
    const auto need = &path == &paths.back() ? Need::Detail : Need::IfAllowed;
    std::ranges::move(parseSettingsFile(path, machine.ask(Topic::File, path, need).value_or(""), files),
                      std::back_inserter(settings));
  }
  return settings;
}

std::optional<Setting> findSetting(const Machine& machine, std::string_view variable,
                                   std::span<const Setting> lines) {
  if (auto value = machine.ask(Topic::Environment, std::string(variable)))
    return Setting{std::string(variable), std::move(*value), "the environment"};
  for (const auto& setting : lines) {
    if (setting.sets(variable)) return setting;
  }
  return std::nullopt;
}

std::string absolutePath(const Machine& machine, const std::string& path) {
  return path.starts_with('/')
             ? path
             : joinPath(machine.ask(Topic::RealPath, "/proc/self/cwd", Need::Detail).value_or(""), path);
}

}  // namespace topo
