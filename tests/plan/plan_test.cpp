#include <algorithm>
#include <random>

#include "support/folder_cases.hpp"
#include "support/gpu_boards.hpp"
#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {

TEST_CASE("a sound board gets its full bandwidth and no finding", "[plan]") {
  const auto mesh = planOf(kMeshBoard.xml());
  CHECK(mesh["nodes"] == 2);
  CHECK(mesh["bus_bandwidth"] == 336);
  CHECK(mesh["one_host"]["bus_bandwidth"] == 336);
  CHECK(mesh["certain"] == true);
  CHECK(mesh["graphs"][0]["origin"] == "model");
  CHECK(rulesIn(mesh).empty());

  const auto switched = planOf(kSwitchBoard.xml());
  CHECK(switched["bus_bandwidth"] == 384);
  CHECK(switched["one_host"]["all_reduce"] == 476);
  CHECK(switched["graphs"][0]["chains"].size() == 8);
  CHECK(switched["idle_ports"].empty());
  CHECK(rulesIn(switched).empty());
  CHECK_THAT(run("plan -", kSwitchBoard.xml()).out,
             says("all-reduce across 2 hosts: 461.6 GB/s by NVLSTree (384 as rings)\n"
                  "all-reduce on one host: 476 GB/s by NVLS (360 as rings)\n"));
}

TEST_CASE("the job's channels follow the release's rules and the settings", "[plan]") {
  CHECK(planOf(kSwitchBoard.xml())["job_channels"] == 16);
  CHECK(planOf(kSwitchBoard.xml(), "--env NCCL_MAX_NCHANNELS=4")["job_channels"] == 4);
  CHECK(planOf(kSwitchBoard.xml(), "--env NCCL_MAX_NCHANNELS=4 --env NCCL_MIN_NCHANNELS=8")["job_channels"] ==
        8);
  CHECK(planOf(kMeshBoard.xml())["job_channels"] == 64);
  CHECK(planOf(kMeshBoard.xml(), "--nodes 1")["job_channels"] == 56);
  CHECK(planOf(kMeshBoard.xml(), "--nodes 1 --gpus 0,1")["job_channels"] == 32);
}

TEST_CASE("a plan says how each GPU reaches the network and its peers, and why", "[plan]") {
  const auto sound = run("plan -", kSwitchBoard.xml()).out;
  CHECK_THAT(sound, says("GPU3  mlx5_3  PIX, GPUDirect") && says("P2P  NVL  all 28 pairs"));
  CHECK_THAT(run("plan - --env NCCL_NET_GDR_LEVEL=LOC", kSwitchBoard.xml()).out,
             says("is beyond NCCL_NET_GDR_LEVEL, which is LOC"));
  const auto pcie = run("plan -", Board{Board::Wiring::None}.xml()).out;
  CHECK_THAT(pcie, says("PHB is beyond NCCL_P2P_LEVEL, which is PXB") && says("their NICs are faster"));
  CHECK_THAT(run("plan - --set mlx5_2=x1", kSwitchBoard.xml()).out,
             says("mlx5_2: the widest path from a GPU has 3 GB/s"));
}

TEST_CASE("a narrow link is the bottleneck before those that are full by design", "[plan]") {
  const auto plan = planOf(kSwitchBoard.xml(), "--set mlx5_2=x8");
  CHECK(plan["bottlenecks"][0]["device"] == "0000:34:00.0");
  CHECK(plan["bottlenecks"][0]["bandwidth"] == 24);
  CHECK(plan["bottlenecks"][1]["primary"] == false);
  const auto picture = run("plan - --set mlx5_2=x8 -f svg", kSwitchBoard.xml()).out;
  CHECK(occurrences(picture, "GB/s ! *") == 1);
  CHECK_THAT(picture, says("x18: ") && says("mlx5_0: "));
}

TEST_CASE("a plan is not certain beyond what was recorded", "[plan]") {
  const auto doubtsOf = [](const std::string& xml, const std::string& arguments) {
    const auto plan = planOf(xml, arguments);
    CHECK(plan["certain"] == false);
    return plan["doubts"].dump();
  };
  CHECK_THAT(doubtsOf(kSwitchBoard.xml(), "--for nccl-2.26"), says("NCCL 2.26 is none of the releases"));
  CHECK_THAT(doubtsOf(kMeshBoard.xml(), "--for rocm-6.4"), says("RCCL 2.22.3 is none of the releases"));
  CHECK_THAT(doubtsOf(kMeshBoard.xml(), "--nodes 8"),
             says("PXN turns itself on") && says("development build"));
  CHECK_THAT(doubtsOf(kMeshBoard.xml(), "--env NCCL_P2P_DISABLE=1"),
             says("no setting changes the P2P level"));
  CHECK_THAT(
      doubtsOf(sourceFile("tests/cases/plan/default-release-halves-mi355x/mi355x.xml"), "--for rccl-2.21.5"),
      says("these GPUs are newer than RCCL 2.21.5"));
  CHECK_THAT(doubtsOf(kMeshBoard.xml(), "--nics =mlx5_0,mlx5_2,mlx5_4,mlx5_6"), says("built-in models"));
  CHECK_THAT(doubtsOf(replacedAll(kSwitchBoard.xml(), "</gpu>", "<c2c bw=\"44712\" count=\"5\"/></gpu>"), ""),
             says("NVLink may join the hosts"));
  CHECK_THAT(doubtsOf("<?xml version=\"1.0\"?>" + kSwitchBoard.xml(), ""), says("would not load"));

  FakeMachine partitioned;
  partitioned.addNode(kAmdGpu, 2);
  partitioned.addKfd({"0000:13:00.0", "0000:13:00.1", "0000:23:00.0", "0000:23:00.1"});
  CHECK_THAT(run("plan " + partitioned.root()).out, says("not certain: the search is known for whole GPUs"));
}

TEST_CASE("what a file leaves to detection is not invented", "[plan]") {
  const auto layout = run("trim - --template", kSwitchBoard.xml()).out;
  CHECK_THAT(run(Exit::Trouble, "plan -", layout).err,
             says("a template has no GPU links") && says("--against"));
  const auto speedless = replaced(kSwitchBoard.xml(), " speed=\"400000\"", "");
  CHECK_THAT(run(Exit::Trouble, "plan -", speedless).err, says("the speed of mlx5_0 is left to detection"));
  CHECK(planOf(speedless, "--set mlx5_0=400G")["bus_bandwidth"] == 384);
  CHECK(planOf(speedless, "--nodes 1")["bus_bandwidth"] == 360);
  CHECK_THAT(run(Exit::Trouble, "plan - --for rccl", kSwitchBoard.xml()).err,
             says("does not drive GPUs with NVLink"));
}

TEST_CASE("a file is planned beside the machine without it", "[plan]") {
  const Scratch folder;
  folder.write("host.xml", kSwitchBoard.xml());
  folder.write("guest.xml", Board{Board::Wiring::NvSwitch, false}.xml());
  const auto made = shell("topo trim host.xml --guest guest.xml -o template.xml", folder.root());
  const auto plan = shell("topo plan template.xml --against guest.xml -f json", folder.root()).json();
  CHECK(plan["bus_bandwidth"] == 384);
  REQUIRE(plan["unchanged"]["bus_bandwidth"] < 384);
  CHECK_THAT(made.err, says("without this template, all-reduce across 4 hosts falls from 384 to "));

  folder.write("template.xml", replacedAll(folder.read("template.xml"), "\"", "'x"));
  shell(Exit::Trouble, "topo plan template.xml --against guest.xml", folder.root());
}

TEST_CASE("a change is made to the machine without the file too", "[plan]") {
  const Scratch folder;
  const auto guest = Board{Board::Wiring::NvSwitch, false}.xml();
  folder.write("host.xml", kSwitchBoard.xml());
  folder.write("guest.xml", guest);
  shell("topo trim host.xml --guest guest.xml -o template.xml", folder.root());
  const auto plan =
      shell("topo plan template.xml --against guest.xml --without mlx5_0 -f json", folder.root()).json();
  CHECK(plan["bus_bandwidth"] == 336);
  const auto& withoutFile = plan["unchanged"];
  CHECK(withoutFile["graphs"][0]["nets"].size() == 7);
  CHECK(withoutFile["bus_bandwidth"] == planOf(guest, "--without mlx5_0")["bus_bandwidth"]);
  CHECK(withoutFile["bus_bandwidth"] < planOf(guest)["bus_bandwidth"]);
}

TEST_CASE("the matrix says where GPUs use host memory", "[plan]") {
  checkCases(
      "plan",
      {
          {"p2p-or-host-memory",
           "detect --sysroot node.json --format matrix --policy",
           Exit::Clean,
           {"PHB*", "will not use peer-to-peer", "host memory"}},
          {"p2p-or-host-memory",
           "detect --sysroot node.json --format matrix --policy --env NCCL_P2P_LEVEL=PHB --for rocm-7.0",
           Exit::Clean,
           {"PHB"},
           {"*", "host memory"}},
          {"p2p-or-host-memory", "validate override.xml --against node.json", Exit::Clean, {"loads in"}},
          {"p2p-or-host-memory",
           "plan override.xml --against node.json",
           Exit::Clean,
           {"P2P  PIX", "up from 5 without the file"}},
      });
}

constexpr const char* kOneGroup = " --env NCCL_NET_DISABLE_INTRA=1";

TEST_CASE("every plan's graph file fits the links of its node", "[plan]") {
  const Scratch folder;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    auto xml = randomTopology(random);
    if (seed % 3 == 0) xml = replaced(xml, "link_width=\"16\"", "link_width=\"4\"");
    INFO(xml);
    folder.write("f.xml", xml);
    for (const std::string hosts : {"1", "2"}) {
      CHECK_THAT(shell("topo plan f.xml -f xml --nodes " + hosts + kOneGroup +
                           " | topo graph-load - --strict --topology f.xml" + kOneGroup,
                       folder.root())
                     .out,
                 says("GPU0") && says(": loads in"));
    }
  }
}

TEST_CASE("from NCCL 2.32 no ring crosses from a card with two ports to one with one", "[plan]") {
  const auto mixed =
      replaced(kSwitchBoard.xml(), "</nic>",
               R"(<net name="mlx5_8" dev="8" speed="400000" port="2" guid="0xa0" gdr="1"/></nic>)");
  const auto crossingsOf = [&](const std::string& release) {
    const auto chains =
        planOf(mixed, "--gpus 0,1 --nics =mlx5_0,mlx5_8,mlx5_1 --env NCCL_PXN_DISABLE=1 --for " +
                          release)["graphs"][0]["chains"];
    return std::ranges::count_if(chains, [](const auto& chain) { return chain.front() != chain.back(); });
  };
  CHECK(crossingsOf("nccl-2.30.7") > 0);
  CHECK(crossingsOf("nccl-2.32.3") == 0);
}

TEST_CASE("a graph file leaves built-in rings to the library", "[plan]") {
  const auto file = run("plan - -f xml", kMeshBoard.xml());
  CHECK(occurrences(file.out, "nchannels=\"0\"") == 2);
  CHECK_THAT(file.err, says("leaves the channels to the library"));
}

TEST_CASE("a file's socket interface is no net of a job that has RDMA ports", "[plan]") {
  const auto detected = replacedAll(kMeshBoard.xml(), " gdr=\"1\"", "");
  const auto plan = planOf(
      replaced(detected, "</cpu>", R"(<nic><net name="eno1" dev="8" speed="10000" port="0"/></nic></cpu>)"));
  CHECK(plan["bus_bandwidth"] == 336);
  CHECK(plan["idle_ports"][0]["name"] == "eno1");
}

}  // namespace topo::test
