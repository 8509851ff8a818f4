#include "topo/render/metrics.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/inventory/json_names.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

using Labels = std::vector<std::pair<std::string_view, std::string>>;

/// A gauge, with one value for each set of labels.
class Gauge {
 public:
  Gauge(std::string_view name, std::string_view help) : name_(name), help_(help) {}

  /// An unknown value has no series.
  template <class Number>
  void set(const Labels& labels, std::optional<Number> value) {
    if (value) series_.try_emplace(textOf(labels), static_cast<double>(*value));
  }
  void add(const Labels& labels, double value) { series_[textOf(labels)] += value; }

  std::string str() const {
    auto out = series_.empty() ? "" : fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name_, help_);
    for (const auto& [labels, value] : series_) out += fmt::format("{}{} {:.0f}\n", name_, labels, value);
    return out;
  }

 private:
  static std::string textOf(const Labels& labels) {
    std::string out;
    for (const auto& [name, value] : labels) {
      out += fmt::format("{}{}=\"", out.empty() ? "{" : ",", name);
      for (const char c : printable(value))
        out += c == '"' || c == '\\' ? std::string{'\\', c} : std::string(1, c);
      out += '"';
    }
    return out.empty() ? out : out + '}';
  }

  std::string_view name_;
  std::string_view help_;
  std::map<std::string, double> series_;
};

std::string verdictMetrics(const HealthReport& report) {
  Gauge healthy("topo_healthy", "1 if the check found no error and could tell.");
  const auto assessment = report.summary().assessment;
  healthy.add({}, assessment.exitStatus(false) == ExitStatus::Clean ? 1 : 0);
  Gauge errors("topo_errors", "Findings that are errors.");
  errors.add({}, static_cast<double>(assessment.counts().errors));
  Gauge whole("topo_saw_all_gpus", "1 if every GPU on the bus could be examined.");
  whole.add({}, report.coverage == Coverage::Whole ? 1 : 0);
  Gauge findings("topo_findings", "Findings by rule, severity and device.");
  for (const auto* each : report.allFindings())
    findings.add({{"rule", std::string(infoOf(each->rule).name)},
                  {"severity", std::string(nameOf(each->severity))},
                  {"device", each->device ? each->device->str() : ""}},
                 1);
  return healthy.str() + errors.str() + whole.str() + findings.str();
}

std::string deviceMetrics(const Inventory& node) {
  Gauge devices("topo_devices", "Physical devices by kind.");
  Gauge lanes("topo_pcie_link_lanes", "Lanes of a PCIe link now.");
  Gauge mostLanes("topo_pcie_link_max_lanes", "Lanes that both ends of a PCIe link can do.");
  Gauge generation("topo_pcie_link_generation", "Generation of a PCIe link now. An idle GPU may lower it.");
  Gauge mostGeneration("topo_pcie_link_max_generation", "Generation that both ends of a PCIe link can do.");
  Gauge links("topo_gpu_links", "NVLink, XGMI or HCCS links of a GPU.");
  Gauge linksPresent("topo_gpu_links_present", "Links that the driver knows a GPU to have, up or down.");
  Gauge linksUp("topo_gpu_links_up", "Those of them that are up or asleep.");
  for (const auto kind : {DeviceKind::Gpu, DeviceKind::Nic})
    devices.add({{"kind", lowerCase(nameOf(kind))}}, 0);
  for (const auto& device : node.devices) {
    if (!device.isPhysical() || device.host != 0) continue;
    const Labels labels{{"device", device.address}, {"kind", lowerCase(nameOf(device.kind))}};
    devices.add({labels.back()}, 1);
    lanes.set(labels, device.currentLink().lanes);
    mostLanes.set(labels, device.maximumLink.lanes);
    generation.set(labels, device.currentLink().generation);
    mostGeneration.set(labels, device.maximumLink.generation);
    if (!device.showsLinks()) continue;
    links.add({labels.front()}, static_cast<double>(tallyLinks(node, device).total()));
    linksPresent.set({labels.front()}, device.accelerator->linksPresent);
    linksUp.set({labels.front()}, device.accelerator->linksUp);
  }
  return devices.str() + lanes.str() + mostLanes.str() + generation.str() + mostGeneration.str() +
         links.str() + linksPresent.str() + linksUp.str();
}

std::string portMetrics(const Inventory& node) {
  Gauge up("topo_port_up", "1 if a network port is up.");
  Gauge speed("topo_port_speed_bytes_per_second", "Speed of a network port that is up.");
  for (const auto& port : node.ports) {
    if (port.isOnRequestOnly || node.nodeOf(port).host != 0) continue;
    const auto id = node.busIdOf(port);
    const Labels labels{{"port", port.label},
                        {"device", id ? id->str() : ""},
                        {"role", std::string(storedNameOf(port.role))}};
    up.set(labels, port.isUp);
    if (port.megabits && !port.isDown()) speed.set(labels, std::optional(netBandwidth(*port.megabits) * 1e9));
  }
  return up.str() + speed.str();
}

}  // namespace

std::string renderMetrics(const HealthReport& report) {
  return verdictMetrics(report) + deviceMetrics(*report.node) + portMetrics(*report.node);
}

}  // namespace topo
