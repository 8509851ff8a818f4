#include "topo/detect/detect.hpp"
#include "topo/health/checks.hpp"
#include "topo/machine/settings.hpp"

namespace topo {
namespace {

/// The topology or graph file that the library would load, if any.
std::optional<Input> findFileInUse(const Machine& machine, FileKind kind, const Release& release,
                                   Findings& findings) {
  const std::string_view variable = kind == FileKind::Topology ? "NCCL_TOPO_FILE" : "NCCL_GRAPH_FILE";
  auto setting = findSetting(machine, variable, release.settingsFiles);
  auto filesOfNccl = release.settingsFiles;
  filesOfNccl.name = "nccl";
  const bool borrowed = !setting && (setting = findSetting(machine, variable, filesOfNccl));
  if (setting ? setting->value.empty() : kind == FileKind::Graph) return std::nullopt;

  const auto path =
      setting ? absolutePath(machine, setting->value) : std::string(release.defaultTopologyPath);
  auto bytes = machine.ask(Topic::File, path, setting ? Need::None : Need::Detail);
  if (!bytes && !setting) return std::nullopt;
  const auto origin = setting ? fmt::format("{} from {}", variable, setting->origin) : "the default path";
  auto& finding =
      bytes ? findings.add(Rule::ConfigInUse, {}, "{} would load {} ({})", release.title, path, origin)
            : findings.add(Rule::ConfigFileMissing, {}, "{} cannot be read ({})", path, origin)
                  .note("{} would {}", release.title,
                        kind == FileKind::Graph ? "stop the job"
                                                : "log only an INFO line, and go on with auto-detection");
  if (borrowed)
    finding.note("its own manual names {}.conf, so it may not read this setting", release.settingsFiles.name);
  if (!bytes) return std::nullopt;
  return Input::fromBytes(path, std::move(*bytes));
}

}  // namespace

std::vector<FileReport> checkConfiguration(const Machine& machine, Release release,
                                           const std::set<Rule>& ignored, Findings& findings) {
  for (const auto name : settingNames()) {
    const auto setting = findSetting(machine, name, release.settingsFiles);
    if (const auto warning = setting ? applySetting(*setting, release) : std::nullopt)
      findings.add(Rule::SettingIgnored, {}, "{}", *warning);
  }
  std::vector<FileReport> reports;
  std::optional<Inventory> node;
  for (const auto kind : {FileKind::Topology, FileKind::Graph}) {
    const auto input = findFileInUse(machine, kind, release, findings);
    if (!input) continue;
    Remarks saidByFindings;
    if (!node) node = inventoryOf(machine, Listing::WithVirtualOnes, saidByFindings);
    reports.push_back(
        validateInput(*input, {.releases = {release}, .against = &*node, .ignored = ignored}, kind).front());
  }
  return reports;
}

}  // namespace topo
