#include "support/run.hpp"

namespace topo::test {
namespace {

/// A host, and a guest that shows its devices flat, at 0000:00:NN.0.
struct HostAndGuest {
  FakeMachine host;
  FakeMachine guest;

  explicit HostAndGuest(int guestNodes) {
    host.addNode(kNvidiaGpu);
    guest.addCpus(guestNodes);
    guest.write("host.xml", detect(host).out);
  }
  void pass(const std::string& slot, const FakeFunction& function, int node = 0) {
    guest.addFunction("pci0000:00", "0000:00:" + slot + ".0", function, node);
  }
  void passAdapter(const std::string& slot, const std::string& hostName, int node = 0) {
    pass(slot, {"0x020700", "0x15b3", "0x101e"}, node);
    guest.addRdmaPort("0000:00:" + slot + ".0", "ib" + slot);
    guest.write("sys/class/infiniband/ib" + slot + "/sys_image_guid",
                host.read("sys/class/infiniband/" + hostName + "/sys_image_guid"));
  }
  Outcome trim(Exit demanded, const std::string& arguments = "") const {
    return shell(demanded,
                 "topo trim host.xml --guest . -o t.xml " + arguments + " && topo dump t.xml -f paths",
                 guest.root());
  }
};

TEST_CASE("a subset of identical GPUs needs a map", "[guest]") {
  HostAndGuest pair(1);
  pair.pass("05", kNvidiaGpu);
  pair.pass("06", kNvidiaGpu);
  pair.passAdapter("07", "mlx5_3");
  pair.pass("08", {"0x020000", "0x1af4", "0x1041"});
  const auto refused = pair.trim(Exit::Trouble);
  CHECK_THAT(refused.err, says("ambiguous") && says("--map"));

  pair.guest.write("map.csv", "host,guest\r\n0000:43:00.0,0000:00:05.0\r\n0000:13:00.0,0000:00:06.0\r\n");
  const auto mapped = pair.trim(Exit::Clean, "--map map.csv");
  CHECK_THAT(mapped.out, says("0000:00:05.0\tib07\tPIX") && says("0000:00:06.0\tib07\tPHB"));
  CHECK_THAT(mapped.err, says("paired 3 devices with the host's, each for certain") && says("names 1 net") &&
                             says("the guest has 1 NUMA node and the host 2") &&
                             says("SYS on the host, but PHB in the guest: 0000:00:06.0 to 0000:00:07.0") &&
                             !says("unverified"));
  shell("topo validate t.xml --against . --ignore attribute-override --ignore link-unstated --strict",
        pair.guest.root());
  pair.guest.write("map.csv", "0000:14:00.0 0000:00:05.0\n");
  CHECK_THAT(pair.trim(Exit::Trouble, "--map map.csv").err, says("map.csv:1: pairs the host's NIC"));
}

TEST_CASE("a virtual function is mapped by its parent, or by itself once the host lists it", "[guest]") {
  HostAndGuest pair(1);
  pair.host.addFunction("0000:12:01.0", "0000:14:00.2", kAdapter);
  pair.host.link(pair.host.directoryOf("0000:14:00.2") + "/physfn", "../0000:14:00.0");
  pair.host.addRdmaPort("0000:14:00.2", "mlx5_9");
  pair.pass("05", kNvidiaGpu);
  pair.passAdapter("07", "mlx5_9");
  pair.guest.write("parent.csv", "0000:13:00.0 0000:00:05.0\n0000:14:00.0 0000:00:07.0\n");
  pair.guest.write("function.csv", "0000:13:00.0 0000:00:05.0\n0000:14:00.2 0000:00:07.0\n");

  pair.guest.write("host.xml", detect(pair.host).out);
  CHECK_THAT(pair.trim(Exit::Trouble, "--map function.csv").err,
             says("for a virtual function, give its parent's bus id"));
  CHECK_THAT(pair.trim(Exit::Clean, "--map parent.csv").out, says("0000:00:05.0\tib07\tPIX"));

  pair.guest.write("host.xml", detect(pair.host, "--nics 0000:14:00.2").out);
  CHECK_THAT(pair.trim(Exit::Clean, "--map function.csv").out, says("0000:00:05.0\tib07\tPIX"));
}

TEST_CASE("devices that are all on node 0 say nothing of where they came from", "[guest]") {
  HostAndGuest pair(2);
  for (const char* slot : {"05", "06"}) pair.pass(slot, kNvidiaGpu, 0);
  CHECK_THAT(pair.trim(Exit::Trouble).err, says("ambiguous"));
}

TEST_CASE("NUMA nodes narrow the pairing before bus order decides it", "[guest]") {
  HostAndGuest pair(2);
  for (const char* slot : {"05", "06"}) pair.pass(slot, kNvidiaGpu, 1);
  for (const char* slot : {"07", "08"}) pair.pass(slot, kNvidiaGpu, 0);
  pair.guest.addFunction("pciffff:ff", "ffff:ff:01.0", kEthernet);
  const auto outcome = pair.trim(Exit::Clean);
  CHECK_THAT(outcome.err, says("host GPU 0000:13:00.0 is guest 0000:00:07.0 (by bus order)") &&
                              says("unverified") && !says("every GPU-NIC path"));
  CHECK_THAT(pair.guest.read("t.xml"), says("busid=\"fffe:ff:01.0\" class=\"0x060400\""));
}

}  // namespace
}  // namespace topo::test
