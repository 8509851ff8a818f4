#pragma once

#include <functional>
#include "support/fake_fabric.hpp"
#include "support/run.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace topo::test {

inline nlohmann::json reportOn(const FakeFabric& fabric) {
  return run("network - -f json", fabric.dump()).json();
}

/// The text of the report.
inline std::string textOn(const FakeFabric& fabric) {
  return run("network -", fabric.dump()).out;
}

/// Writes `hosts/gpuNN.json` for the hosts of a fabric of four ports. `edit` is given each one's number and
/// inventory.
inline void writeInventories(const Scratch& folder, int hosts,
                             const std::function<void(int, nlohmann::json&)>& edit = {}) {
  const auto usual = run("dump " + kExampleFolder + "node.json -f inventory").json();
  for (int host = 1; host <= hosts; ++host) {
    auto node = usual;
    node["name"] = fmt::format("gpu{:02}", host);
    for (auto& nic : node["nics"]) {
      auto& port = nic["ports"][0];
      port["port_guid"] = fmt::format(
          "{:#018x}", FakeFabric::guidOf(fmt::format("gpu{:02} {}", host, port["name"].get<std::string>())));
    }
    if (edit) edit(host, node);
    folder.write(fmt::format("hosts/gpu{:02}.json", host), node.dump());
  }
}

}  // namespace topo::test
