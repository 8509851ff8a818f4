#include "arguments.hpp"

#include <fmt/ranges.h>

#include "console.hpp"
#include "topo/api/matrix_names.hpp"

#include <cstdlib>

namespace topo {

namespace {

/// A site with GPUs of both vendors names a release of each library.
std::vector<Release> pinnedReleases() {
  const char* variable = std::getenv("TOPO_FOR");
  std::vector<Release> releases;
  for (const auto name : split(variable != nullptr ? variable : "", ",")) {
    try {
      releases.push_back(releaseGivenAs(std::string(trimmed(name))));
      releases.back().origin.kind = ReleaseOrigin::Kind::Variable;
    } catch (const Error& error) {
      throw Error("TOPO_FOR: {}", error.what());
    }
    if (std::ranges::count(releases, releases.back().library, &Release::library) > 1)
      throw Error("TOPO_FOR: it names two releases of {}; give one for each library",
                  releases.back().library);
  }
  return releases;
}

}  // namespace

Option outputOption(std::optional<std::string>& path) {
  return {kOutputFlags, "FILE",
          "Write to FILE, replacing it in one step; an ending that is a format's name chooses that", &path};
}

Option formatOption(std::string& format, const std::vector<std::string>& names) {
  format = names.front();
  return {kFormatFlags, "FORMAT",
          fmt::format("{} (default), {}", names.front(), fmt::join(names.begin() + 1, names.end(), ", ")),
          &format, names};
}

std::vector<Option> ReleaseArguments::options(const char* helpOfSeveral) {
  Option release{.flags = "--for",
                 .value = "LIBRARY",
                 .help = "nccl, rccl or sccl, a release such as nccl-2.27.7 or rocm-7.0, or a library's path",
                 .target = &name,
                 .placeInConfig = &placeInConfig};
  if (helpOfSeveral != nullptr) {
    release.help += fmt::format("; {}", helpOfSeveral);
    release.target = &names;
  }
  return {release, {"--config", "FILE", "Take options from this file, as name = value lines", ConfigFile{}}};
}

std::vector<ReleaseChoice> ReleaseArguments::choices(Remarks& remarks) const {
  const auto pinned = pinnedReleases();
  std::vector<ReleaseChoice> choices;
  for (const auto& list : name ? std::vector{*name} : names) {
    for (const auto& each : name || contains(list, "/") ? std::vector{list} : itemsOf({list})) {
      auto release = releaseGivenAs(each);
      if (!placeInConfig.empty() && release.origin.kind == ReleaseOrigin::Kind::Option)
        release.origin = {ReleaseOrigin::Kind::Config, placeInConfig};
      remarkIfPastKnown(release, remarks);
      choices.emplace_back(std::move(release), pinned);
    }
  }
  if (!choices.empty()) return choices;
  for (const auto& release : pinned) remarkIfPastKnown(release, remarks);
  return {ReleaseChoice(std::nullopt, pinned)};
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
      {release.options(),
       {formatOptionFor(format, allViews()),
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
  const auto text = show({chosenFormat(format, allViews()), release.choice(remarks), out.style(), policy,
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

Selection ScopeArguments::selectionOn(const OpenedNode* node) const {
  Selection chosen;
  if (gpus) chosen.gpus.emplace(*gpus);
  if (nics) chosen.nics.emplace(*nics).pin(MatrixNames(node));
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
