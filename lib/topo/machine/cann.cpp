#include "topo/machine/cann.hpp"

#include <fmt/format.h>

namespace topo {
namespace {

std::optional<CoreCounts> coresInPlatformFile(std::string_view text) {
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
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

}  // namespace

std::optional<CoreCounts> readPlatformCores(const Machine& machine, const std::string& soc) {
  if (contains(soc, "/")) return std::nullopt;
  const auto home =
      machine.ask(Topic::Environment, "ASCEND_HOME_PATH").value_or("/usr/local/Ascend/ascend-toolkit/latest");
  for (const char* arch : {"aarch64", "x86_64"}) {
    const auto file =
        machine.ask(Topic::File, fmt::format("{}/{}-linux/data/platform_config/{}.ini", home, arch, soc));
    if (const auto cores = coresInPlatformFile(file.value_or(""))) return cores;
  }
  return std::nullopt;
}

}  // namespace topo
