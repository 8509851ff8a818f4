#include <algorithm>
#include <map>

#include "support/folder_cases.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "topo/bind/binding.hpp"
#include "topo/detect/opener.hpp"
#include "topo/machine/own_process.hpp"
#include "topo/render/binding_views.hpp"

namespace topo::test {
namespace {

/// Four AMD GPUs on two sockets. ROCm lists them in another order than the bus.
class BindableNode : public FakeMachine {
 public:
  BindableNode() {
    addNode();
    addCores(2);
    addKfd({"0000:23:00.0", "0000:13:00.0", "0000:43:00.0", "0000:33:00.0"});
  }

  Outcome bind(const std::string& arguments, Exit demanded = Exit::Clean) const {
    return shell(demanded, "topo bind . " + arguments, root());
  }

  Inventory inventory() const {
    Remarks remarks;
    return OpenedNode::open(root(), remarks).inventory(remarks);
  }
};

using Variables = std::map<std::string, std::string>;

Environment environmentOf(Variables variables) {
  return [variables = std::move(variables)](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  };
}

std::string busesOf(const Binder& binder) {
  std::string buses;
  for (const auto* gpu : binder.gpus()) buses += gpu->address.substr(5, 2) + ' ';
  return buses;
}

TEST_CASE("hwloc's XML without cores is named as that", "[bind]") {
  CHECK_THAT(
      shell(Exit::Trouble, R"(sed 's/type="Core"/type="Group"/' lstopo.xml | topo bind -)", kExampleFolder)
          .err,
      says("this XML of hwloc's has no Core objects"));
}

TEST_CASE("a rank that Open MPI has bound without a word stays so", "[bind]") {
  const auto cpus = readOwnCpus().members();
  const auto bindOn = [node = std::make_shared<BindableNode>()](const std::string& launcher) {
    return shell("OMPI_COMM_WORLD_LOCAL_RANK=0 " + launcher + " sh -c 'topo bind . -- true; true'; true",
                 node->root())
        .err;
  };
  CHECK_THAT(bindOn(""), !says("--bind-to none"));
  if (cpus.size() > 1)
    CHECK_THAT(bindOn("taskset -c " + std::to_string(cpus.front())), says("--bind-to none"));
}

}  // namespace

TEST_CASE("each rank gets a cache's cores beside its GPU, and its nearest NIC", "[bind]") {
  const BindableNode node;
  const auto ranks = node.bind("-f json").json()["ranks"];
  REQUIRE(ranks.size() == 4);
  CHECK(ranks[1]["gpu"] == "0000:23:00.0");
  CHECK(ranks[1]["cpus"] == "2-3,6-7");
  CHECK(ranks[3]["numa"] == 1);
  CHECK(ranks[3]["nics"] == nlohmann::json{"mlx5_3"});
  CHECK(node.bind("-f slurm").out == "--cpu-bind=mask_cpu:0x33,0xcc,0x3300,0xcc00\n");
  CHECK(node.bind("-f slurm --gpus 1,3 --reserve 4").out == "--cpu-bind=mask_cpu:0xee,0xff00\n");
  CHECK(node.bind("-f json --nics ^mlx5_1").json()["ranks"][1]["nics"] == nlohmann::json{"mlx5_0"});
  CHECK_THAT(node.bind("--ranks 9").err, says("more ranks than cores"));
  CHECK_THAT(node.bind("--reserve 0-7").err,
             says("no core is left on the NUMA node of the GPU of rank 0 and 1"));
  CHECK(shell("topo dump . -f inventory | topo bind - -f json", node.root()).json()["ranks"] == ranks);
  CHECK(shell("topo snapshot --sysroot . | topo bind - -f json", node.root()).json()["ranks"] == ranks);
}

TEST_CASE("the variables name exactly the ports, and put the runtime's GPUs in the ranks' order", "[bind]") {
  const BindableNode node;
  CHECK(node.bind("-f env").out ==
        "export NCCL_IB_HCA='=mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1'\nexport ROCR_VISIBLE_DEVICES='1,0,3,2'\n");
  CHECK_THAT(node.bind("-f env --gpus 2,3").out, says("'3,2,1,0'"));
  node.takePortDown("mlx5_1");
  shell("mv sys/class/infiniband/mlx5_2 \"sys/class/infiniband/a'\\$(b)\"", node.root());
  CHECK(shell("eval \"$(topo bind . -f env)\" && echo \"$NCCL_IB_HCA\"", node.root()).out ==
        "=a'$(b):1,mlx5_0:1,mlx5_3:1\n");
}

TEST_CASE("gres.conf has whole sockets in core numbers, and the GPUs' own files", "[bind]") {
  CHECK_THAT(BindableNode().bind("-f gres").out,
             says("File=/dev/dri/renderD128 Cores=0-3 Links=-1,1,1,1 Flags=amd_gpu_env") &&
                 says("renderD131 Cores=4-7 Links=1,1,1,-1"));
  CHECK_THAT(BindableNode().bind("-f gres --reserve 0").err, says("--reserve does not apply"));

  auto snapshot = nlohmann::json::parse(sourceFile("tests/cases/bind/slurm-gres-cores/node.json"));
  CHECK_THAT(run(Exit::Trouble, "bind - -f gres", snapshot.dump()).err,
             says("the device file of GPU 0000:13:00.0 is not known"));
  snapshot["files"]["/proc/driver/nvidia/gpus/0000:13:00.0/information"] =
      "Model: \t\t H100\nGPU UUID: \t GPU-secret\nDevice Minor: \t 5\n";
  snapshot["files"]["/proc/driver/nvidia/gpus/0000:23:00.0/information"] = "Device Minor: \t 2\n";
  const auto anonymous = run("snapshot --anonymize --sysroot -", snapshot.dump()).out;
  CHECK_THAT(anonymous, !says("secret"));
  CHECK_THAT(run("bind - -f gres", anonymous).out,
             says("AutoDetect=off Name=gpu File=/dev/nvidia5 Cores=0-7 Links=-1,0") &&
                 says("nvidia2 Cores=0-7 Links=0,-1"));
}

TEST_CASE("what cannot be bound is refused with the cause", "[bind]") {
  CHECK_THAT(run(Exit::Trouble, "bind -", kNcclFile).err,
             says("a topology file does not show cores") && says("a snapshot"));
  const BindableNode node;
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"--gpus 7", "no GPU 7"},
      {"--reserve 0-15", "no core is left"},
      {"--reserve x", "not a list of CPUs"},
      {"--ranks 0", "not a number"},
      {"--reserve 999", "CPUs are 0-15"},
      {"--nics nosuch", "no NIC nosuch"},
      {"--nics mlx5_0 -- true", "--nics does not apply"},
      {"--gpus 0,1 --ranks 3", "2 GPUs for 3 ranks"},
      {"--", "a command must follow"},
      {"-f json -- true", "do not apply"}};
  for (const auto& [arguments, cause] : refusals)
    CHECK_THAT(node.bind(arguments, Exit::Trouble).err, says(cause));
  CHECK_THAT(shell(Exit::Trouble, "env -i \"$(command -v topo)\" bind . -- true", node.root()).err,
             says("no launcher has set a local rank"));
}

TEST_CASE("the local rank is the innermost launcher's", "[bind]") {
  const Variables slurm{{"SLURM_LOCALID", "2"},
                        {"SLURM_NODEID", "2"},
                        {"SLURM_STEP_TASKS_PER_NODE", "8(x2),4"},
                        {"SLURM_CPU_BIND_LIST", "0xff"}};
  const auto own = findLocalRank(environmentOf(slurm));
  CHECK(own.number == 2);
  CHECK(own.count == 4);
  CHECK_FALSE(own.isBoundAlready);
  auto nested = slurm;
  nested["SLURM_CPU_BIND_LIST"] = "0x1,0x2";
  CHECK(findLocalRank(environmentOf(nested)).isBoundAlready);
  nested["FLUX_TASK_LOCAL_ID"] = "3";
  CHECK(findLocalRank(environmentOf(nested)).number == 3);
  nested["PALS_LOCAL_RANKID"] = "4";
  CHECK(findLocalRank(environmentOf(nested)).number == 4);
  nested["OMPI_COMM_WORLD_LOCAL_RANK"] = "5";
  CHECK(findLocalRank(environmentOf(nested)).number == 5);
  nested["LOCAL_RANK"] = "7";
  CHECK(findLocalRank(environmentOf(nested)).number == 7);
  nested["LOCAL_RANK"] = "-1";
  CHECK_THROWS_AS(findLocalRank(environmentOf(nested)), Error);
}

TEST_CASE("ranks follow the GPUs that the user has made visible, and those variables stay", "[bind]") {
  const auto node = BindableNode().inventory();
  const auto binderWith = [&](const Variables& variables) {
    return Binder(node, {.environment = environmentOf(variables)});
  };
  CHECK(busesOf(binderWith({})) == "13 23 33 43 ");
  CHECK(busesOf(binderWith({{"ROCR_VISIBLE_DEVICES", "2,0"}})) == "43 23 ");
  CHECK(busesOf(binderWith({{"ROCR_VISIBLE_DEVICES", "2,0"}, {"HIP_VISIBLE_DEVICES", "1"}})) == "23 ");
  CHECK(busesOf(binderWith({{"CUDA_VISIBLE_DEVICES", "GPU-e3aa140f9a5f9e33,9,0"}})) == "33 ");
  CHECK(binderWith({{"HIP_VISIBLE_DEVICES", "1,0"}}).deviceOrder().empty());
  CHECK_THROWS_AS(binderWith({{"ROCR_VISIBLE_DEVICES", ""}}), Error);

  // Each of four ranks is shown one GPU.
  Remarks remarks;
  CHECK(binderWith({{"ROCR_VISIBLE_DEVICES", "2"}}).ownRank({0, 4}, remarks).share.cpus.list() ==
        "10-11,14-15");
  CHECK(Binder(node, {.limits = {.allowed = CpuSet::fromList("8-9")}})
            .ownRank({3, 4}, remarks)
            .share.cpus.list() == "9");
}

TEST_CASE("a bound command gets its rank's CPUs and the device order, and keeps its own status", "[bind]") {
  const BindableNode node;
  const std::string command =
      " topo bind . -- sh -c 'echo $ROCR_VISIBLE_DEVICES; grep Cpus_allowed_list /proc/self/status; exit 1'";
  CHECK(shell(Exit::Findings, "LOCAL_RANK=0 taskset -c 0" + command, node.root()).out ==
        "1,0,3,2\nCpus_allowed_list:\t0\n");
  CHECK_THAT(shell(Exit::Findings, "LOCAL_RANK=0 ROCR_VISIBLE_DEVICES=3,2" + command, node.root()).out,
             says("3,2\n"));
  CHECK_THAT(shell(Exit::Findings, "SLURM_LOCALID=1 SLURM_CPU_BIND_LIST=0x1,0x2" + command, node.root()).out,
             !says("1,0,3,2"));
  CHECK_THAT(shell(Exit::Trouble, "LOCAL_RANK=0 topo bind . -- ./absent", node.root()).err,
             says("./absent: cannot run"));
}

TEST_CASE("ranks that each see one GPU never get each other's cores", "[bind]") {
  const auto node = BindableNode().inventory();
  const std::string allowed = GENERATE("0-15", "0-1", "0,8", "8-11");
  const std::string first = GENERATE("0", "3");
  const std::string second = GENERATE("0", "1", "2");
  const auto cpusOf = [&](std::size_t rank, const std::string& gpu) {
    Remarks remarks;
    const Binder binder(node, {.limits = {.allowed = CpuSet::fromList(allowed)},
                               .environment = environmentOf({{"ROCR_VISIBLE_DEVICES", gpu}})});
    return binder.ownRank({rank, 2}, remarks).share.cpus;
  };
  CAPTURE(allowed, first, second);
  CHECK((cpusOf(0, first) & cpusOf(1, second)).empty());
}

TEST_CASE("the user's own list of ports is kept", "[bind]") {
  const auto node = BindableNode().inventory();
  const auto& views = allBindingViews();
  const auto view = std::ranges::find_if(views, [](const auto& each) { return each.name == "env"; });
  Remarks remarks;
  CHECK_THAT(view->render(Binder(node, {.environment = environmentOf({{"NCCL_IB_HCA", "mlx5_0"}})}), {},
                          Style{}, remarks),
             !says("NCCL_IB_HCA"));
  CHECK_THAT(remarks.back(), says("NCCL_IB_HCA is set already"));
}

}  // namespace topo::test
