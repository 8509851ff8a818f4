#include <fmt/format.h>

#include <array>
#include <map>
#include <random>
#include <set>

#include "support/run.hpp"
#include "topo/base/text.hpp"

namespace topo::test {
namespace {

/// A made-up AMD host, and a guest that is given all its GPUs and NICs.
class HostAndItsGuest {
 public:
  explicit HostAndItsGuest(unsigned seed)
      : random_(seed),
        hostNodes_(1 + below(2)),
        guestNodes_(1 + below(hostNodes_)),
        guestIsFlat_(below(3) > 0) {
    host.addCpus(hostNodes_);
    guest.addCpus(guestNodes_);
    guest.addFunction("pci0000:00", "0000:00:00.0", {"0x060000", "0x8086", "0x29c0", "Unknown", 255});
    for (int branch = 0, count = 2 + below(3); branch < count; ++branch)
      addBranch(branch, branch * hostNodes_ / count);
    host.addKfd(hostGpus_);
    guest.addKfd(guestGpus_);
    guest.write("map.txt", map_);
  }

  FakeMachine host;
  FakeMachine guest;
  std::map<std::string, std::string> inGuest;  ///< the guest's name for each GPU and net

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  FakeFunction withRandomLink(FakeFunction function) {
    function.speed = std::array{"16.0 GT/s PCIe", "32.0 GT/s PCIe", "Unknown"}.at(below(3));
    function.width = function.speed == "Unknown" ? 255 : 8 << below(2);
    return function;
  }

  /// A GPU and up to two NICs, behind one switch or each on a root port.
  void addBranch(int branch, int node) {
    const auto id = [&](int bus, int device = 0) {
      return fmt::format("0000:{:02x}:{:02x}.0", 0x10 * (branch + 1) + bus, device);
    };
    const auto root = "pci" + id(0).substr(0, 7);
    const bool hasSwitch = below(4) > 0;
    if (hasSwitch) {
      host.addFunction(root, id(0, 1), kBridge, node);
      host.addFunction(id(0, 1), id(1), withRandomLink(kBridge), node);
    }
    for (int slot = 0, count = 1 + below(3); slot < count || nics_ == 0; ++slot) {
      const auto port = id(hasSwitch ? 2 : 0, slot + 2);
      host.addFunction(hasSwitch ? id(1) : root, port, kBridge, node);
      host.addFunction(port, id(3 + slot), withRandomLink(slot == 0 ? kAmdGpu : kAdapter), node);
      passThrough(id(3 + slot), slot == 0, node * guestNodes_ / hostNodes_);
    }
  }

  void passThrough(const std::string& hostId, bool isGpu, int node) {
    const auto number = static_cast<int>(inGuest.size()) + 2;
    const auto slot = fmt::format("0000:00:{:02x}.0", number);
    const auto guestId = guestIsFlat_ ? slot : fmt::format("0000:{:02x}:00.0", number);
    auto function = isGpu ? kAmdGpu : kAdapter;
    if (guestIsFlat_) {
      // A flat bus has no links, and the host bridge's NUMA node.
      function.speed = "Unknown";
      function.width = 255;
      guest.addFunction("pci0000:00", guestId, function);
    } else {
      guest.addFunction("pci0000:00", slot, kBridge, node);
      guest.addFunction(slot, guestId, function, node);
    }
    map_ += hostId + ' ' + guestId + '\n';
    if (isGpu) {
      hostGpus_.push_back(hostId);
      guestGpus_.push_back(guestId);
      inGuest[hostId] = guestId;
      return;
    }
    const auto name = fmt::format("mlx5_{}", nics_++);
    host.addRdmaPort(hostId, name);
    guest.addRdmaPort(guestId, name);
    const auto guid = "sys/class/infiniband/" + name + "/sys_image_guid";
    guest.write(guid, host.read(guid));
    inGuest[name] = name;
  }

  std::mt19937 random_;
  int hostNodes_;
  int guestNodes_;
  bool guestIsFlat_;
  int nics_ = 0;
  std::vector<std::string> hostGpus_;
  std::vector<std::string> guestGpus_;
  std::string map_;
};

std::string mergedPaths(const FakeMachine& machine, const std::string& file, const std::string& release) {
  return run("dump - -f paths --for " + release + " --against " + machine.root(), file).out;
}

TEST_CASE("a machine has the same paths with its file, its template and no file", "[loader]") {
  for (unsigned seed = 0; seed < 24; ++seed) {
    INFO("seed " << seed);
    const HostAndItsGuest pair(seed);
    const std::string release = seed % 2 == 0 ? "rccl" : "rocm-7.1";
    for (const auto* machine : {&pair.host, &pair.guest}) {
      const auto alone = mergedPaths(*machine, "<system version=\"2\"/>", release);
      REQUIRE_THAT(alone, says("XGMI") && says("mlx5_0"));
      CHECK(mergedPaths(*machine, detect(*machine, "--for " + release).out, release) == alone);
      CHECK(mergedPaths(*machine, detect(*machine, "--template --for " + release).out, release) == alone);
    }
  }
}

TEST_CASE("a guest's template gives the host's path types, or says which differ", "[loader]") {
  std::set<bool> outcomes;
  for (unsigned seed = 0; seed < 24; ++seed) {
    INFO("seed " << seed);
    const HostAndItsGuest pair(seed);
    const std::string release = seed % 2 == 0 ? "rccl" : "rocm-7.1";
    const auto made = shell("topo trim " + pair.host.root() + " --guest . --map map.txt --for " + release,
                            pair.guest.root());
    const auto inGuest = mergedPaths(pair.guest, made.out, release);
    const auto onHost = mergedPaths(pair.host, "<system version=\"2\"/>", release);
    bool isSame = true;
    for (const auto line : split(onHost, "\n")) {
      const auto cells = split(line, "\t");
      if (!cells[1].starts_with("mlx5")) continue;
      const auto ends = fmt::format("{}\t{}\t", pair.inGuest.at(std::string(cells[0])), cells[1]);
      REQUIRE_THAT(inGuest, says(ends));
      const auto type = inGuest.substr(inGuest.find(ends) + ends.size(), cells[2].size());
      isSame = isSame && type == cells[2];
      if (type != cells[2])
        CHECK_THAT(made.err, says(fmt::format("{} on the host, but {} in the guest", cells[2], type)));
    }
    CHECK(contains(made.err, "every GPU-NIC path has the type") == isSame);
    outcomes.insert(isSame);
  }
  CHECK(outcomes.size() == 2);
}

}  // namespace
}  // namespace topo::test
