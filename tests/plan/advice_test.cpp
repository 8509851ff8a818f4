#include "support/folder_cases.hpp"
#include "support/gpu_boards.hpp"
#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {

TEST_CASE("losing RCCL's built-in rings is a warning, with what would help", "[plan]") {
  const auto lostNic = planOf(kMeshBoard.xml(), "--without mlx5_0 --for rccl-2.21.5");
  CHECK(lostNic["bus_bandwidth"] == 280);
  CHECK(rulesIn(lostNic) == "warning plan-model-lost\n");
  const auto lostLink = planOf(kMeshBoard.xml(), "--without GPU0:GPU1 --nodes 1");
  CHECK(lostLink["bus_bandwidth"] == 96);
  CHECK(rulesIn(lostLink) == "warning plan-capped\n");
  CHECK_THAT(lostLink.dump(), says("lifts the cap, and gives 288 GB/s"));
  CHECK(rulesIn(planOf(kMeshBoard.xml(), "--gpus 0-5 --nodes 1")) == "warning plan-capped\n");
  CHECK(rulesIn(planOf(kMeshBoard.xml(), "--gpus 0-3 --nodes 1")).empty());
  CHECK(rulesIn(planOf(kMeshBoard.xml(), "--nics =mlx5_0")).empty());
  run(Exit::Findings, "plan - --without mlx5_0 --strict", kMeshBoard.xml());
  run("plan - --without mlx5_0 --strict --ignore plan-model-lost,plan-nics-idle", kMeshBoard.xml());
}

TEST_CASE("a slow link that the library does not see still sets the pace", "[plan]") {
  const auto slowPort = planOf(kMeshBoard.xml(), "--set mlx5_3=200G");
  CHECK(slowPort["bus_bandwidth"] == 336);
  CHECK(slowPort["all_reduce"] == 200);
  CHECK(rulesIn(slowPort) == "warning plan-overloaded\n");
  CHECK(slowPort["diagnostics"][0]["device"] == "0000:44:00.0");

  const auto trained = replaced(kSwitchBoard.xml(), "busid=\"0000:24:00.0\"",
                                R"(busid="0000:24:00.0" current_link_width="8")");
  CHECK(planOf(trained, "--nodes 4")["all_reduce"] == 192);
  // On two hosts the tree needs only half as much of each NIC.
  CHECK(planOf(trained)["all_reduce"] == 384);
  CHECK(planOf(trained, "--set mlx5_1=x16")["all_reduce"] == 461.6);
  const auto idle = replaced(kSwitchBoard.xml(), "busid=\"0000:23:00.0\"",
                             R"(busid="0000:23:00.0" current_link_speed="2.5 GT/s PCIe")");
  CHECK(planOf(idle)["all_reduce"] == 461.6);
}

TEST_CASE("a search that falls back, or leaves most NICs idle, is a warning", "[plan]") {
  const Board blackwell{Board::Wiring::None, true, 100};
  CHECK_THAT(rulesIn(planOf(blackwell.xml(), "--nodes 1 --set GPU1=x4 --env NCCL_NET_DISABLE_INTRA=1")),
             says("warning plan-fallback"));
  CHECK_THAT(rulesIn(planOf(blackwell.xml(), "--nodes 1 --env NCCL_NET_DISABLE_INTRA=1")),
             !says("plan-fallback"));
  const auto stagedEverywhere =
      planOf(kSwitchBoard.xml(), "--env NCCL_P2P_DISABLE=1 --env NCCL_NET_DISABLE_INTRA=1");
  CHECK_THAT(rulesIn(stagedEverywhere), says("warning plan-nics-idle"));
  CHECK_THAT(stagedEverywhere.dump(), says("restore P2P"));
}

TEST_CASE("GPUs that the network joins are a warning only if GPU links should", "[plan]") {
  CHECK_THAT(rulesIn(planOf(Board{Board::Wiring::None}.xml())), says("note plan-split"));
  CHECK_THAT(rulesIn(planOf(kSwitchBoard.xml(), "--env NCCL_P2P_DISABLE=1")), says("warning plan-split"));
}

TEST_CASE("rings without GPUDirect are a warning if something could give it", "[plan]") {
  const auto guest = planOf(Board{Board::Wiring::NvSwitch, false}.xml());
  CHECK(rulesIn(guest) == "warning no-gpudirect\n");
  CHECK_THAT(guest.dump(), says("--guest"));
  CHECK_THAT(rulesIn(planOf(replacedAll(kSwitchBoard.xml(), "gdr=\"1\"/>", "gdr=\"0\"/>"))),
             says("warning no-gpudirect"));
  CHECK_THAT(rulesIn(planOf(Board{Board::Wiring::None, false}.xml())), says("note no-gpudirect"));
}

TEST_CASE("a flat file without GPUDirect points to a template, and one with switches does not", "[plan]") {
  const auto notesOf = [](const Board& board, const std::string& arguments) {
    const auto finding = planOf(board.xml(), arguments)["diagnostics"][0];
    CHECK(finding["rule"] == "no-gpudirect");
    CHECK(finding["severity"] == "note");
    CHECK_THAT(finding["fix"].get<std::string>(), says("NCCL_NET_GDR_LEVEL="));
    return finding["notes"].dump();
  };
  const std::string cure = "`topo trim HOST --guest GUEST`";
  CHECK_THAT(notesOf({Board::Wiring::None, false}, ""), says(cure));
  CHECK_THAT(notesOf({Board::Wiring::NvSwitch, false}, "--gpus 0-3"), says(cure));
  // The level puts the NICs out of reach, as they are in the flat file.
  CHECK_THAT(notesOf({Board::Wiring::None, true}, "--env NCCL_NET_GDR_LEVEL=LOC"), !says(cure));
}

TEST_CASE("a built-in model does not hide that P2P is off", "[plan]") {
  const auto plan = planOf(kMeshBoard.xml(), "--env NCCL_P2P_DISABLE=1 --for rccl-2.21.5");
  CHECK(plan["all_reduce"] < 48);
  CHECK_THAT(rulesIn(plan), says("warning plan-overloaded"));
}

TEST_CASE("a job on a few GPUs, or a slow extra port, raises no alarm", "[plan]") {
  CHECK(rulesIn(planOf(kSwitchBoard.xml(), "--gpus 0,1")).empty());
  const auto plan = planOf(replaced(
      kSwitchBoard.xml(), "</cpu>",
      R"(<pci busid="0000:02:00.0" class="0x020700" link_speed="8.0 GT/s PCIe" link_width="8">)"
      R"(<nic><net name="mlx5_8" dev="8" speed="25000" port="1" guid="0xb" gdr="1"/></nic></pci></cpu>)"));
  REQUIRE_FALSE(plan["bottlenecks"].empty());
  for (const auto& link : plan["bottlenecks"]) CHECK(link["load"] > 0);
  CHECK(planOf(kSwitchBoard.xml(), "--set GPU0=gen1x1")["bottlenecks"][0]["name"] == "GPU0");
  CHECK_THAT(rulesIn(planOf(kSwitchBoard.xml(), "--without nvswitch")), says("warning plan-split"));
}

TEST_CASE("a file that claims too much, or does not load, gets no plain figure", "[plan]") {
  const Scratch folder;
  folder.write("full.xml", kSwitchBoard.xml());
  folder.write("slow.xml", replaced(kSwitchBoard.xml(), "400000", "100000"));
  CHECK_THAT(shell("topo plan full.xml --against slow.xml", folder.root()).out,
             says("not certain: the file claims more") && says("mlx5_0 50 GB/s for 12.5"));
  folder.write("declared.xml", "<?xml version=\"1.0\"?>\n" + kSwitchBoard.xml());
  CHECK_THAT(shell(Exit::Findings, "topo plan declared.xml --against full.xml", folder.root()).out,
             says("so no job starts") && !says("GB/s"));
}

TEST_CASE("a cap on channels is named, with the rings that it leaves unused", "[plan]") {
  const auto few = run("plan - --nodes 4 --env NCCL_MAX_CTAS=2", kSwitchBoard.xml()).out;
  CHECK_THAT(
      few,
      says(
          "warning: NCCL_MAX_CTAS=2 cuts the job from 16 channels to 2, and leaves 6 of its 8 rings unused"));
  CHECK(planOf(kSwitchBoard.xml(),
               "--nodes 4 --env NCCL_MAX_NCHANNELS=2 --env NCCL_ALGO=Ring")["all_reduce"] == 96);
  const auto half = run("plan - --nodes 2 --env NCCL_MAX_NCHANNELS=8", kSwitchBoard.xml()).out;
  CHECK_THAT(half, says("note: NCCL_MAX_NCHANNELS=8") && says("not certain") && !says("unchanged"));
  CHECK(rulesIn(planOf(kSwitchBoard.xml(), "--env NCCL_MAX_NCHANNELS=32")).empty());
  checkCases("plan",
             {{"channel-cap",
               "log job.log --strict",
               Exit::Findings,
               {"NCCL_MAX_NCHANNELS=2 leaves the job 2 channels for its 8 rings"}},
              {"channel-cap", "check node.json", Exit::Clean, {"NCCL_MAX_NCHANNELS=1", "rings unused"}}});
}

TEST_CASE("advice on GPUDirect knows GPUs that C2C joins to the CPU", "[plan]") {
  checkCases("plan", {{"grace-gpudirect-advice",
                       "plan gb10.xml --nodes 2 --strict",
                       Exit::Clean,
                       {"by design"},
                       {"peer-memory"}},
                      {"grace-gpudirect-advice",
                       "plan gh200.xml --nodes 2 --for nccl-2.24",
                       Exit::Clean,
                       {"NCCL_NET_GDR_LEVEL=PHB"},
                       {"virtual machine"}}});
}

TEST_CASE("a plan says what it assumes of GPUDirect, and knows cards without P2P", "[plan]") {
  CHECK(planOf(kSwitchBoard.xml())["assumptions"].empty());
  CHECK_THAT(run("plan -", replacedAll(kSwitchBoard.xml(), " gdr=\"1\"/>", "/>")).out,
             says("assumed: GPUDirect works"));

  const Board cards{Board::Wiring::None, true, 89};
  const auto geforce =
      replacedAll(cards.xml(), R"(class="0x030200")", R"(class="0x030000" vendor="0x10de" device="0x2684")");
  CHECK(planOf(geforce)["graphs"] == planOf(cards.xml(), "--env NCCL_P2P_DISABLE=1")["graphs"]);
  CHECK_THAT(planOf(geforce)["doubts"].dump(), says("have no P2P"));
}

TEST_CASE("a job that the library gives up is an error, with its cause", "[plan]") {
  const auto stopOf = [](const std::string& xml, const std::string& arguments) {
    return run(Exit::Findings, "plan - " + arguments, xml).out;
  };
  const auto unswitched =
      replaced(kSwitchBoard.xml(), R"(<nvlink target="0000:f0:00.0" count="18" tclass="0x068000"/>)", "");
  constexpr const char* kOneNode = "--nodes 1 --env NCCL_NET_DISABLE_INTRA=1";
  CHECK_THAT(stopOf(unswitched, kOneNode),
             says("none, since the job stops") && says("no path from GPU0 to the NVSwitch"));
  CHECK_THAT(rulesIn(planOf(unswitched, kOneNode + std::string(" --for nccl-2.30.7"))), !says("plan-aborts"));

  const Board ampere{Board::Wiring::NvSwitch, true, 80};
  CHECK_THAT(stopOf(ampere.xml(), "--for nccl-2.26.5"), says("falls back to net 0"));
  CHECK(rulesIn(planOf(ampere.xml(), "--for nccl-2.27.7")) == "warning plan-fallback\n");

  const auto dualPort =
      replaced(kSwitchBoard.xml(), "</nic>",
               R"(<net name="mlx5_8" dev="8" speed="400000" port="2" guid="0xa0" gdr="1"/></nic>)");
  CHECK_THAT(stopOf(dualPort, "--for nccl-2.24.3 --env NCCL_IB_MERGE_NICS=0"),
             says("an adapter has several ports"));
  CHECK_THAT(stopOf(replaced(kMeshBoard.xml(), "<gpu dev=\"7\"", "<gpu dev=\"9\""), ""),
             says("RCCL_DISABLE_RAIL_TREES=1"));
  CHECK_THAT(stopOf(kSwitchBoard.xml(), "--env NCCL_ALGO=Rings"), says("a word that it does not know"));
  CHECK_THAT(stopOf(kSwitchBoard.xml(), "--nodes 2 --env NCCL_ALGO=NVLS"),
             says("no way to do an all-reduce"));
}

}  // namespace topo::test
