// One fault is planted in a node, or one read is made to fail, and the commands must agree on it.

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "support/catch.hpp"
#include "support/job_logs.hpp"
#include "support/patient.hpp"
#include "topo/base/text.hpp"

namespace topo::test {
namespace {

constexpr int kAgreementGpus = 8;

enum class Planted : std::uint8_t {
  LostGpu,
  LostNic,
  NarrowGpu,
  NarrowNic,
  PortDown,
  PortSlow,
  CutLink,
  NoDriver,
  FailedRead,
  Count
};

/// A node before and after a fault, each recorded in a form that the seed chooses.
class FaultyNode : public Patient {
 public:
  explicit FaultyNode(unsigned seed)
      : Patient(kAmdGpu, kAgreementGpus),
        fault(static_cast<Planted>(seed % static_cast<unsigned>(Planted::Count))) {
    std::mt19937 random(seed);
    const auto place = static_cast<int>(random() % kAgreementGpus);
    gpu = fmt::format("0000:{:x}3:00.0", place + 1);
    nic = fmt::format("0000:{:x}4:00.0", place + 1);
    port = fmt::format("mlx5_{}", place);
    addCores(2);
    const std::string recorder = random() % 2 == 0 ? "snapshot " : "detect -f inventory ";
    const auto good = run(recorder + root()).out;
    for (const auto* host : {"good", "hosts/n1", "hosts/n2", "hosts/n3"}) write(host, good);
    plant(place, (place + 1 + static_cast<int>(random() % (kAgreementGpus - 1))) % kAgreementGpus);
    for (const auto* host : {"bad", "hosts/n4"}) write(host, run(recorder + root()).out);
  }

  Outcome topo(Exit demanded, const std::string& arguments) const {
    return shell(demanded, "topo " + arguments, root());
  }

  Planted fault;
  std::string gpu;
  std::string nic;
  std::string port;

 private:
  void plant(int place, int peer) const {
    switch (fault) {
      case Planted::LostGpu: return set(gpu, "current_link_width", "63");
      case Planted::LostNic: return set(nic, "current_link_width", "63");
      case Planted::NarrowGpu: return set(gpu, "current_link_width", "4");
      case Planted::NarrowNic: return set(nic, "current_link_width", "8");
      case Planted::PortDown: return takePortDown(port);
      case Planted::PortSlow: return setPort(port, "rate", "50 Gb/sec (1X HDR)");
      case Planted::CutLink:
        return cutXgmiLink(static_cast<std::size_t>(place), static_cast<std::size_t>(peer));
      case Planted::NoDriver:
        for (const auto* entry : {"/driver", "/infiniband", "/net"}) remove(directoryOf(nic) + entry);
        remove("sys/class/infiniband/" + port);
        return remove(fmt::format("sys/class/net/ib{}", place));
      default:
        remove(directoryOf(gpu) + "/vbios_version");
        return makeDirectory(directoryOf(gpu) + "/vbios_version");
    }
  }
};

/// The rule and device of each finding of that severity.
std::set<std::string> faultsIn(const nlohmann::json& diagnostics, const std::string& severity) {
  std::set<std::string> faults;
  for (const auto& each : diagnostics) {
    if (each["severity"] == severity)
      faults.insert(each["rule"].get<std::string>() + ' ' + each.value("device", ""));
  }
  return faults;
}

void demandAgreementOnGap(const FaultyNode& node) {
  const auto gapsOf = [](const Outcome& outcome) { return outcome.json()["gaps"].dump(); };
  for (const std::string command : {"check bad", "check hosts", "diff good bad", "diff hosts"}) {
    const auto outcome = node.topo(Exit::Trouble, command + " -f json");
    CHECK(outcome.json()["verdict"] == "undecided");
    CHECK_THAT(gapsOf(outcome), says(node.gpu + "/vbios_version"));
  }
  for (const std::string command : {"plan bad", "bind bad"})
    CHECK_THAT(gapsOf(node.topo(Exit::Clean, command + " -f json")), says(node.gpu + "/vbios_version"));
}

void demandAgreementOnFault(const FaultyNode& node) {
  const auto report = shell("topo check bad -f json || (($? == 1))", node.root()).json();
  const auto errors = faultsIn(report["files"][0]["diagnostics"], "error");
  // A port is an error only if it costs a quarter.
  const bool mayBeCheap = node.fault == Planted::PortDown || node.fault == Planted::PortSlow;
  CHECK((report["verdict"] == "unhealthy" || (mayBeCheap && report["verdict"] == "degraded")));

  CHECK(node.topo(Exit::Findings, "diff good bad -f hosts").out == "bad\n");
  CHECK(node.topo(Exit::Findings, "diff bad good -f hosts").out.empty());
  CHECK(node.topo(Exit::Findings, "diff hosts -f hosts").out == "n4\n");
  node.topo(Exit::Clean, "check good --expect bad");
  if (!errors.empty()) CHECK(node.topo(Exit::Findings, "check hosts -f hosts").out == "n4\n");

  const auto plan = node.topo(Exit::Clean, "plan bad -f json").json();
  const auto binding = node.topo(Exit::Clean, "bind bad -f json").json();
  node.write("job.log", jobLog(2));
  const auto job = node.topo(Exit::Clean, "log job.log --against bad -f json").json();
  for (const auto* other : {&plan, &binding, &job})
    CHECK(std::ranges::includes(faultsIn((*other)["diagnostics"], "warning"), errors));
  const auto used = plan["net_uses"].dump() + binding["ranks"].dump();
  CHECK(contains(used, node.gpu) == (node.fault != Planted::LostGpu));
  if (node.fault == Planted::LostNic || node.fault == Planted::PortDown || node.fault == Planted::NoDriver)
    CHECK_THAT(used, !says(node.port));
}

TEST_CASE("check, diff, plan, bind and log agree on a planted fault", "[cli]") {
  const auto seed = GENERATE(range(0U, 27U));
  INFO("seed " << seed);
  const FaultyNode node(seed);
  CHECK(node.topo(Exit::Clean, "check good -f json").json()["verdict"] == "healthy");
  (node.fault == Planted::FailedRead ? demandAgreementOnGap : demandAgreementOnFault)(node);
}

}  // namespace
}  // namespace topo::test
