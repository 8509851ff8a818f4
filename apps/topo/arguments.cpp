#include "arguments.hpp"

#include <fmt/ranges.h>

#include "console.hpp"

namespace topo {

Option outputOption(std::optional<std::string>& path) {
  return {kOutputFlags, "FILE", "Write to FILE, replacing it in one step", &path};
}

Option formatOption(std::string& format, const std::vector<std::string>& names) {
  format = names.front();
  return {"-f,--format", "FORMAT",
          fmt::format("{} (default), {}", names.front(), fmt::join(names.begin() + 1, names.end(), ", ")),
          &format, names};
}

Option releaseOption(std::optional<std::string>& release) {
  return {"--for", "LIBRARY", "nccl, rccl or sccl, or a release such as nccl-2.26 or rocm-7.0", &release};
}

Option configOption() {
  return {"--config", "FILE", "Take options from this file, as name = value lines", ConfigFile{}};
}

std::optional<Release> chosenRelease(const std::optional<std::string>& name) {
  return name ? std::optional(releaseNamed(*name)) : std::nullopt;
}

std::vector<std::string> itemsOf(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const auto& list : lists) {
    for (const auto item : split(list, ", ")) items.emplace_back(item);
  }
  return items;
}

std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::vector<Option> SettingsArguments::options() {
  return {{"--env", "NAME=VALUE", "Take this variable of the library as set; may be repeated", &assignments},
          {"--conf", "FILE", "Take the variables in this nccl.conf as set", &file}};
}

std::vector<Option> ViewArguments::options() {
  return joined(
      {{releaseOption(release),
        formatOptionFor(format, allViews()),
        {"--policy", "", "Show paths after the P2P, GPUDirect and PXN rewrites", &policy},
        {"--against", "NODE", "Show the paths that a job gets with this file on that machine", &against},
        {"--anonymize", "", "With --format inventory, replace names and ids that tell whose node it is",
         &anonymize}},
       settings.options(),
       {outputOption(output)}});
}

Option ViewArguments::pinnedOption() {
  return {"--pinned", "", "Write the libraries' full form, with dev, for programs that read the file alone",
          &pinned};
}

ReplacementRule ViewArguments::replacementRule() const {
  return [this](const std::string& /*input*/, const std::string& file) {
    try {
      Remarks saidLater;
      const auto node = OpenedNode::open(file, saidLater);
      return node.isTopologyFile()
                 ? format == "xml"
                 : format == "inventory" && node.machine() == nullptr && !node.guessesLinks();
    } catch (const Error&) {
      return false;
    }
  };
}

void ViewArguments::write(Remarks& remarks,
                          const std::function<std::string(const ViewOptions&)>& show) const {
  Output out(output);
  const auto text = show({chosenFormat(format, allViews()), chosenRelease(release), out.style(), policy,
                          settings.given(), against, anonymize, pinned});
  flushRemarks(remarks);
  out.finish(text);
}

std::vector<Option> SelectionArguments::options() {
  return {{"--gpus", "LIST", "Keep these GPUs: numbers, ranges or bus ids", &scope.gpus},
          {"--nics", "LIST", "Keep these NICs, as in NCCL_IB_HCA: mlx5, =mlx5_1:1, ^eth", &scope.nics},
          {"--template", "", "Keep only the layout, for a file that hosts and jobs share", &asTemplate}};
}

std::vector<Option> ScopeArguments::options() {
  return {{"--gpus", "LIST", "Heed only these GPUs: numbers, ranges or bus ids", &gpus},
          {"--nics", "LIST", "Heed only these NICs, as in NCCL_IB_HCA: mlx5, =mlx5_1:1, ^eth", &nics}};
}

Selection ScopeArguments::selection() const {
  Selection chosen;
  if (gpus) chosen.gpus.emplace(*gpus);
  if (nics) chosen.nics.emplace(*nics);
  return chosen;
}

std::vector<Option> FindingArguments::options() {
  return {{"--strict", "", "Exit 1 on warnings too", &strict},
          {"--ignore", "RULE", "Leave out a rule's findings; may be repeated", &ignored}};
}

std::set<Rule> FindingArguments::ignoredRules() const {
  std::set<Rule> rules;
  for (const auto& name : itemsOf(ignored)) rules.insert(ruleNamed(name).rule);
  return rules;
}

std::vector<Option> MachineArguments::options(const char* forms) {
  return {{"NODE", "", forms, &operand},
          {"--sysroot", "PATH", "Read this, not the live machine; the same as giving it as NODE", &sysroot},
          {"--probe-timeout", "SECONDS",
           fmt::format("How long a vendor library may take (default {})", kDefaultProbeTimeout.count()),
           &probeTimeout}};
}

std::string MachineArguments::node() const {
  if (operand && sysroot) throw Error("NODE and --sysroot name the same thing; give one");
  return operand.value_or(sysroot.value_or(std::string(OpenedNode::kLive)));
}

std::chrono::milliseconds MachineArguments::timeout() const {
  if (!probeTimeout) return kDefaultProbeTimeout;
  const double seconds = leadingNumber(*probeTimeout).value_or(0);
  if (seconds <= 0 || seconds > 86400 ||
      probeTimeout->find_first_not_of("0123456789.") != std::string::npos) {
    throw BadValue(*probeTimeout, "--probe-timeout: \"{}\" is not a number of seconds", *probeTimeout);
  }
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

OpenedNode MachineArguments::open(Remarks& remarks) const {
  return OpenedNode::open(node(), remarks, timeout());
}

}  // namespace topo
