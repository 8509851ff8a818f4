#include "support/fake_fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "topo/base/error.hpp"

namespace topo::test {
namespace {

bool namesAdapter(const std::string& name) {
  return name.find(' ') != std::string::npos;
}

std::string idInDump(const std::string& name) {
  return fmt::format("\"{}-{:016x}\"", namesAdapter(name) ? 'H' : 'S', FakeFabric::guidOf(name));
}

std::string portInDump(const std::string& name, int port) {
  return namesAdapter(name) ? fmt::format("[{}]({:x})", port, FakeFabric::guidOf(name))
                            : fmt::format("[{}]", port);
}

std::string descriptionInDump(const std::string& name) {
  return namesAdapter(name) ? '"' + name + '"' : fmt::format("\"MF0;{}:MQM8700/U1\"", name);
}

}  // namespace

FakeFabric::FakeFabric(const Shape& shape) {
  const int leavesPerGroup = shape.hasRails ? shape.ports : 1;
  for (int host = 0; host < shape.groups * shape.hostsPerGroup; ++host) {
    const int place = host % shape.hostsPerGroup;
    for (int port = 0; port < shape.ports; ++port)
      cables.push_back({fmt::format("gpu{:02} mlx5_{}", host + 1, port), 1,
                        fmt::format("leaf{}-{}", host / shape.hostsPerGroup, port % leavesPerGroup),
                        1 + (shape.hasRails ? place : place * shape.ports + port)});
  }
  for (int leaf = 0; leaf < shape.groups * leavesPerGroup; ++leaf) {
    for (int link = 0; link < 4; ++link)
      cables.push_back({fmt::format("leaf{}-{}", leaf / leavesPerGroup, leaf % leavesPerGroup), 21 + link,
                        fmt::format("spine{}", link / 2), 1 + 2 * leaf + link % 2});
  }
}

FakeFabric::Cable& FakeFabric::cableOf(const std::string& near) {
  const auto found = std::ranges::find(cables, near, &Cable::near);
  if (found == cables.end()) throw Error("the fabric has no cable from {}", near);
  return *found;
}

void FakeFabric::exchange(const std::string& one, const std::string& other) {
  std::swap(cableOf(one).far, cableOf(other).far);
  std::swap(cableOf(one).farPort, cableOf(other).farPort);
}

void FakeFabric::unplug(const std::string& near) {
  cables.erase(cables.begin() + (&cableOf(near) - cables.data()));
}

void FakeFabric::remove(const std::string& start) {
  std::erase_if(cables, [&](const Cable& cable) {
    return cable.near.starts_with(start) || cable.far.starts_with(start);
  });
}

std::uint64_t FakeFabric::guidOf(const std::string& name) {
  return std::hash<std::string>()(name) >> 8U | 1ULL << 60U;
}

std::string FakeFabric::dump() const {
  std::map<std::string, std::string> linesOf;
  const auto addLine = [&](const std::string& own, int port, const std::string& far, int farPort,
                           const std::string& rate) {
    linesOf[own] += fmt::format("{}\t{}{}\t\t# {}{} lid 0 {}\n", portInDump(own, port), idInDump(far),
                                portInDump(far, farPort), namesAdapter(own) ? "lid 0 lmc 0 " : "",
                                descriptionInDump(far), rate);
  };
  for (const auto& cable : cables) {
    addLine(cable.near, cable.nearPort, cable.far, cable.farPort, cable.rate);
    addLine(cable.far, cable.farPort, cable.near, cable.nearPort, cable.rate);
  }
  std::string out = "#\n# Topology file: made up\n#\n";
  for (const auto& [name, lines] : linesOf) {
    if (namesAdapter(name)) {
      out += fmt::format("\nvendid=0x2c9\ndevid=0x101b\ncaguid={:#x}\nCa\t1 {}\t\t# {}\n", guidOf(name),
                         idInDump(name), descriptionInDump(name));
    } else {
      out += fmt::format(
          "\nvendid=0x2c9\ndevid=0xd2f0\nswitchguid={0:#x}({0:x})\nSwitch\t41 {1}\t\t# {2} enhanced port 0 "
          "lid 0 lmc 0\n",
          guidOf(name), idInDump(name), descriptionInDump(name));
    }
    out += lines;
  }
  return out;
}

}  // namespace topo::test
