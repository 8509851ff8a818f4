#include "topo/machine/cann.hpp"

#include <fmt/format.h>

#include <array>

namespace topo {
namespace {

std::optional<CoreCounts> coresInPlatformFile(std::string_view text) {
  text = withoutUtf8Mark(text);
  std::string_view section;
  std::optional<int> ai;
  std::optional<int> vector;
  for (const auto line : split(text, "\r\n")) {
    if (trimmed(line).starts_with('[')) section = trimmed(line);
    const auto equals = line.find('=');
    if (section != "[SoCInfo]" || equals == std::string_view::npos) continue;
    const auto key = trimmed(line.substr(0, equals));
    if (key == "ai_core_cnt") ai = parseInteger(trimmed(line.substr(equals + 1)));
    if (key == "vector_core_cnt") vector = parseInteger(trimmed(line.substr(equals + 1)));
  }
  return ai && vector ? std::optional(CoreCounts{*ai, *vector}) : std::nullopt;
}

std::array<std::string, 2> platformDirectories(const Machine& machine) {
  const auto home = machine.ask(Topic::Environment, "ASCEND_HOME_PATH").value_or(kDefaultCannHome);
  return {home + "/aarch64-linux/data/platform_config", home + "/x86_64-linux/data/platform_config"};
}

}  // namespace

std::vector<std::string> listPlatformSocs(const Machine& machine) {
  std::vector<std::string> socs;
  for (const auto& directory : platformDirectories(machine)) {
    for (const auto& name : machine.list(directory, Need::Detail)) {
      if (name.ends_with(".ini")) socs.push_back(name.substr(0, name.size() - 4));
    }
  }
  return socs;
}

std::optional<CoreCounts> readPlatformCores(const Machine& machine, const std::string& soc) {
  if (contains(soc, "/")) return std::nullopt;
  for (const auto& directory : platformDirectories(machine)) {
    const auto file = machine.ask(Topic::File, fmt::format("{}/{}.ini", directory, soc), Need::Detail);
    if (const auto cores = coresInPlatformFile(file.value_or(""))) return cores;
  }
  return std::nullopt;
}

}  // namespace topo
