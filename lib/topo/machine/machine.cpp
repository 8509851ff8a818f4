#include "topo/machine/machine.hpp"

#include <algorithm>
#include <system_error>

#include "topo/base/error.hpp"

namespace topo {

UnreadFile UnreadFile::parse(std::string_view text) {
  const auto colon = text.rfind(": ");
  if (colon == std::string_view::npos) return {std::string(text), "the cause is not known"};
  return {std::string(text.substr(0, colon)), std::string(text.substr(colon + 2))};
}

Machine Machine::live(std::chrono::milliseconds probeTimeout) {
  return Machine(std::make_shared<LiveSource>(probeTimeout));
}

Machine Machine::at(const std::string& path) {
  Machine machine(std::make_shared<TreeSource>(path));
  if (!machine.exists("/sys")) throw Error("{}: not the root of a machine's files: it holds no sys/", path);
  return machine;
}

Answer Machine::ask(Topic topic, const std::string& subject, Need need) const {
  auto answer = source_->ask(topic, subject);
  if (answer || need == Need::None) return answer;
  const auto failure = failureOf(subject);
  if (!failure || (need == Need::IfAllowed && (*failure == EPERM || *failure == EACCES))) return std::nullopt;
  const auto what = topic == Topic::Processor ? "/proc/cpuinfo"
                    : topic == Topic::Symbol  ? "/proc/kallsyms"
                                              : subject;
  const auto cause = std::generic_category().message(*failure);
  if (need != Need::Detail)
    throw Error("{}: cannot read: {}; without it the result would be wrong", what, cause);
  unreadFiles_.insert({what, cause});
  return std::nullopt;
}

std::optional<int> Machine::failureOf(const std::string& path) const {
  return parseInteger(source_->ask(Topic::Failure, path).value_or(""));
}

Answer Machine::value(const std::string& path, Need need) const {
  const auto contents = ask(Topic::File, path, need);
  return contents ? Answer(trimmed(*contents)) : std::nullopt;
}

std::vector<std::string> Machine::list(const std::string& path, Need need) const {
  const auto joined = ask(Topic::Directory, path, need).value_or("");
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

void Machine::prepare(const Probe& probe) const {
  if (probe.askLibrary != nullptr && !wasAsked(probe))
    source_->prepare(Topic::Vendor, std::string(probe.name));
}

Answer Machine::hostName() const {
  for (const char* path : {"/proc/sys/kernel/hostname", "/etc/hostname"}) {
    if (auto name = value(path, Need::Detail); name && !name->empty()) return name;
  }
  return std::nullopt;
}

}  // namespace topo
