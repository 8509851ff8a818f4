#include "topo/health/checks.hpp"
#include "topo/machine/settings.hpp"

namespace topo {
namespace {

std::optional<FileReport> checkFileSetting(const Machine& machine, FileKind kind,
                                           const ValidationOptions& options, Findings& findings) {
  const auto& release = options.releases.front();
  const std::string_view variable = kind == FileKind::Topology ? "NCCL_TOPO_FILE" : "NCCL_GRAPH_FILE";
  auto setting = findSetting(machine, variable, release.configName);
  const bool borrowed = !setting && (setting = findSetting(machine, variable, "nccl"));
  if (setting ? setting->value.empty() : kind == FileKind::Graph) return std::nullopt;

  const auto path =
      setting ? absolutePath(machine, setting->value) : std::string(release.defaultTopologyPath);
  auto bytes = machine.ask(Topic::File, path);
  if (!bytes && !setting) return std::nullopt;
  const auto origin = setting ? fmt::format("{} from {}", variable, setting->origin) : "the default path";
  auto& finding =
      bytes ? findings.add(Rule::ConfigInUse, {}, "{} would load {} ({})", release.title, path, origin)
            : findings.add(Rule::ConfigFileMissing, {}, "{} cannot be read ({})", path, origin)
                  .note("{} would {}", release.title,
                        kind == FileKind::Graph ? "stop the job"
                                                : "log only an INFO line, and go on with auto-detection");
  if (borrowed)
    finding.note("its own manual names {}.conf, so it may not read this setting", release.configName);
  if (!bytes) return std::nullopt;
  const auto input = Input::fromBytes(path, std::move(*bytes));
  if (kind == FileKind::Graph)
    return loadGraphs(input, release, &options.against->usual(), options.ignored).report;
  return validateInput(input, options).front();
}

}  // namespace

std::vector<FileReport> checkConfiguration(const Machine& machine, const ValidationOptions& options,
                                           Findings& findings) {
  std::vector<FileReport> reports;
  for (const auto kind : {FileKind::Topology, FileKind::Graph}) {
    if (auto report = checkFileSetting(machine, kind, options, findings))
      reports.push_back(std::move(*report));
  }
  return reports;
}

}  // namespace topo
