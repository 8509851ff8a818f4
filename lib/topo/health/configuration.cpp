#include <algorithm>
#include "topo/detect/detect.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/loader/plugin_nets.hpp"
#include "topo/machine/settings.hpp"
#include "topo/plan/plan.hpp"
#include "topo/validate/validate.hpp"

namespace topo {
namespace {

/// The topology or graph file that the library would load, if any.
std::optional<Input> findFileInUse(const Machine& machine, FileKind kind, const Release& release,
                                   std::span<const Setting> lines, Findings& findings) {
  const std::string_view variable = kind == FileKind::Topology ? "NCCL_TOPO_FILE" : "NCCL_GRAPH_FILE";
  auto setting = findSetting(machine, variable, lines);
  auto filesOfNccl = release.settingsFiles;
  filesOfNccl.name = "nccl";
  const bool borrowed =
      !setting && (setting = findSetting(machine, variable, readSettingsFiles(machine, filesOfNccl)));
  if (setting ? setting->value.empty() : kind == FileKind::Graph) return std::nullopt;

  const auto path =
      setting ? absolutePath(machine, setting->value) : std::string(release.defaultTopologyPath);
  auto bytes = machine.ask(Topic::File, path, Need::Detail);
  if (!bytes && (!setting || machine.ask(Topic::Failure, path))) return std::nullopt;
  const auto origin = setting ? fmt::format("{} from {}", variable, setting->origin) : "the default path";
  auto& finding =
      bytes ? findings.add(Rule::ConfigInUse, {}, "{} would load {} ({})", release.title, path, origin)
            : findings.add(Rule::ConfigFileMissing, {}, "{} cannot be read ({})", path, origin)
                  .note("{} would {}", release.title,
                        kind == FileKind::Graph ? "stop the job"
                                                : "log only an INFO line, and go on with auto-detection");
  if (borrowed)
    finding.note("its own manual names {}.conf, so it may not read this setting", release.settingsFiles.name)
        .severity = std::min(finding.severity, Severity::Warning);
  if (!bytes) return std::nullopt;
  return Input::fromBytes(path, std::move(*bytes));
}

/// The release with the machine's settings in force.
Release applySettingsOf(const Machine& machine, const std::vector<Setting>& lines, const Checkup& checkup) {
  auto release = checkup.release;
  const auto names = settingNames();
  auto settings = lines;
  std::erase_if(settings, [&](const Setting& setting) {
    return setting.isAssignment && std::ranges::count(names, setting.name) > 0;
  });
  for (const auto name : names) {
    if (auto setting = findSetting(machine, name, lines)) settings.push_back(std::move(*setting));
  }
  for (const auto& setting : settings) {
    if (const auto warning = applySetting(setting, release))
      checkup.report(Rule::SettingIgnored, "{}", *warning);
  }
  return release;
}

/// Of a job across hosts if the node has the NICs for one; 0 if it cannot be planned.
int ringsOf(const Inventory& node, const Release& release) {
  try {
    const auto subject = subjectOf(node, release);
    const auto plan = planJob(subject, hasJobNetwork(subject) ? 2 : 1, PlanDepth::Bandwidth);
    return plan.isLoneGpu() ? 0 : plan.rings();
  } catch (const Error&) {
    return 0;
  }
}

void checkSettingsLeaveHardwareOn(const Checkup& checkup, const Machine& machine,
                                  std::span<const Setting> lines, const Release& configured) {
  const auto& node = checkup.node;
  const auto& settings = configured.settings;
  const auto report = [&](std::string_view variable, std::string_view effect) {
    if (const auto setting = findSetting(machine, variable, lines))
      checkup.report(Rule::SettingDisables, "{}={} from {} {}", variable, setting->value, setting->origin,
                     effect);
  };
  if (hasRdmaForJobs(node)) {
    if (settings.disablesRdma)
      report(settings.namesSockets ? "NCCL_NET" : "NCCL_IB_DISABLE", "turns RDMA off, so jobs use sockets");
    if (selectsNoRdmaPort(node, settings))
      report("NCCL_IB_HCA", "matches no port that is up, so jobs use sockets");
    if (settings.gpuDirectLevel == PathType::Loc && !settings.disablesRdma)
      report("NCCL_NET_GDR_LEVEL", "turns GPUDirect RDMA off");
  }
  if (const auto cap = settings.channelCap()) {
    if (const int rings = ringsOf(node, configured); cap->channels < rings && settings.leastChannels < rings)
      report(cap->variable,
             fmt::format("leaves {} of the node's {} rings unused", rings - cap->channels, rings));
  }
  if (std::ranges::none_of(node.devices, [&](const Device& device) {
        return device.kind == DeviceKind::Gpu && tallyLinks(node, device).total() > 0;
      }))
    return;
  if (settings.disablesP2p || settings.p2pLevel == PathType::Loc)
    report(settings.disablesP2p ? "NCCL_P2P_DISABLE" : "NCCL_P2P_LEVEL",
           "leaves the links between the GPUs unused");
}

}  // namespace

std::vector<FileReport> checkConfiguration(const Checkup& checkup, const Machine& machine) {
  const auto lines = readSettingsFiles(machine, checkup.release.settingsFiles);
  const auto release = applySettingsOf(machine, lines, checkup);
  checkSettingsLeaveHardwareOn(checkup, machine, lines, release);
  checkNetworkSettings(checkup, machine, lines, release.settings);
  auto ignoredInFiles = checkup.options.ignored;
  ignoredInFiles.insert(Rule::SettingIgnored);
  std::vector<FileReport> reports;
  std::optional<Inventory> node;
  for (const auto kind : {FileKind::Topology, FileKind::Graph}) {
    const auto input = findFileInUse(machine, kind, release, lines, checkup.findings);
    if (!input) continue;
    Remarks saidByFindings;
    if (!node) node = inventoryOf(machine, Listing::WithVirtualOnes, saidByFindings);
    reports.push_back(
        validateInput(*input, {.releases = {release}, .against = &*node, .ignored = ignoredInFiles}, kind)
            .front());
  }
  return reports;
}

}  // namespace topo
