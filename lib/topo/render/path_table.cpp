#include "topo/render/path_table.hpp"

#include <fmt/format.h>

#include "topo/base/text.hpp"

namespace topo {

std::string renderPaths(const PathMatrix& matrix) {
  std::vector<std::pair<const PathMatrix::Endpoint*, std::string>> targets;
  for (const auto* group : {&matrix.accelerators(), &matrix.nets()}) {
    for (const auto& endpoint : *group)
      targets.emplace_back(&endpoint,
                           printable(endpoint.port != nullptr ? endpoint.label : endpoint.device->address));
  }
  const auto& node = matrix.inventory();
  const bool showsHosts = node.hosts.size() > 1;
  const auto hashOf = [&](const PathMatrix::Endpoint& endpoint) {
    return node.hosts[matrix.numaNodeOf(endpoint).host].hash.value_or(0);
  };
  std::string out =
      showsHosts ? "from\tto\ttype\tbandwidth\tfrom_host\tto_host\n" : "from\tto\ttype\tbandwidth\n";
  for (const auto& [from, fromName] : std::span(targets).first(matrix.accelerators().size())) {
    for (const auto& [to, toName] : targets) {
      if (to == from) continue;
      const auto path = matrix.between(*from, *to);
      out += fmt::format("{}\t{}\t{}\t{:g}", fromName, toName, matrix.typeName(*from, path.type),
                         path.bandwidth);
      out += showsHosts ? fmt::format("\t{:#x}\t{:#x}\n", hashOf(*from), hashOf(*to)) : "\n";
    }
  }
  return out;
}

}  // namespace topo
