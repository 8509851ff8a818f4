#include "topo/machine/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topo {
namespace {

std::optional<Setting> findInFile(const Machine& machine, const std::string& path,
                                  std::string_view variable) {
  const auto text = machine.ask(Topic::File, path).value_or("");

  for (const auto line : split(text, "\r\n")) {
    if (!line.starts_with(variable) || !line.substr(variable.size()).starts_with('=')) continue;
    return Setting{std::string(line.substr(variable.size() + 1)),
                   fmt::format("{}:{}", path, 1 + std::count(text.data(), line.data(), '\n'))};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Setting> findSetting(const Machine& machine, std::string_view variable,
                                   std::string_view configName) {
  if (auto value = machine.ask(Topic::Environment, std::string(variable)))
    return Setting{std::move(*value), "the environment"};
  std::vector<std::string> files;
  if (const auto named = machine.ask(Topic::Environment, "NCCL_CONF_FILE"); named && !named->empty()) {
    files.push_back(absolutePath(machine, *named));
  } else if (const auto home = machine.ask(Topic::Environment, "HOME")) {
    files.push_back(fmt::format("{}/.{}.conf", *home, configName));
  }
  files.push_back(fmt::format("/etc/{}.conf", configName));
  for (const auto& file : files) {
    if (auto setting = findInFile(machine, file, variable)) return setting;
  }
  return std::nullopt;
}

std::string absolutePath(const Machine& machine, const std::string& path) {
  return path.starts_with('/') ? path : joinPath(machine.realPath("/proc/self/cwd").value_or(""), path);
}

}  // namespace topo
