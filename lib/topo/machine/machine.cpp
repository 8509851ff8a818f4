#include "topo/machine/machine.hpp"

#include <algorithm>

#include "topo/base/error.hpp"

namespace topo {

Machine Machine::live(std::chrono::milliseconds probeTimeout) {
  return Machine(std::make_shared<LiveSource>(probeTimeout));
}

Machine Machine::at(const std::string& path) {
  Machine machine(std::make_shared<TreeSource>(path));
  if (!machine.exists("/sys")) throw Error("{}: not the root of a machine's files: it holds no sys/", path);
  return machine;
}

Answer Machine::value(const std::string& path) const {
  const auto contents = ask(Topic::File, path);
  return contents ? Answer(trimmed(*contents)) : std::nullopt;
}

std::vector<std::string> Machine::list(const std::string& path) const {
  const auto joined = ask(Topic::Directory, path).value_or("");
  auto names = split(joined, "/");
  std::sort(names.begin(), names.end(), naturalLess);
  return {names.begin(), names.end()};
}

const std::optional<ProbeReport>& Machine::report(const Probe& probe) const {
  const auto [entry, isNew] = reports_.try_emplace(&probe);
  if (!isNew) return entry->second;
  if (probe.readKernel != nullptr) return entry->second = probe.readKernel(*this);
  if (const auto text = ask(Topic::Vendor, std::string(probe.name))) entry->second = decodeReport(*text);
  return entry->second;
}

Answer Machine::hostName() const {
  for (const char* path : {"/proc/sys/kernel/hostname", "/etc/hostname"}) {
    if (auto name = value(path); name && !name->empty()) return name;
  }
  return std::nullopt;
}

}  // namespace topo
