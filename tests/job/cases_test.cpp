#include "support/run.hpp"

#include "support/folder_cases.hpp"

namespace topo::test {
namespace {

TEST_CASE("each host has its own tree, in every release and in an NVLink domain", "[job]") {
  checkCases(
      "log",
      {{"gin-and-rma",
        "log 2.30.7.log --strict",
        Exit::Findings,
        {"n2 differs from the other hosts"},
        {"the hosts' trees"}},
       {"nvlink-domain-tree",
        "log second-tray.log --strict",
        Exit::Findings,
        {"node02 differs", "has 17 NVLinks", "NVLink joins the hosts"},
        {"on node[01-02]"}},
       {"nvlink-domain-tree",
        "log first-tray.log --strict",
        Exit::Findings,
        {"node01 differs"},
        {"node02 differs"}},
       {"nvlink-domain-tree",
        "log second-tray.log -f tree --host node02",
        Exit::Clean,
        {"0000:33:00.0  Gen5 x16  17 NVLinks"}},
       {"nvlink-domains", "log job.log", Exit::Clean, {"2 NVLink domains: node[01,03] and node[02,04]"}}});
}

TEST_CASE("a fleet's NVLink domains are listed", "[job]") {
  checkCases("log", {{"nvlink-domains",
                      "diff trays --strict",
                      Exit::Clean,
                      {"2 NVLink domains\n  tray[1-3]: 3 hosts\n  tray4: 1 host\n"}}});
}

TEST_CASE("the cause of a slow transport is named in each release's wording", "[job]") {
  checkCases(
      "log",
      {{"causes", "log net-socket.log", Exit::Clean, {"NCCL_NET is probably Socket"}},
       {"causes", "log no-verbs.log", Exit::Clean, {"libibverbs is missing"}},
       {"causes", "log ofi-no-gdr.log", Exit::Clean, {"the network plugin offers no GPUDirect"}},
       {"causes", "log p2p-disable.log", Exit::Clean, {"NCCL_P2P_DISABLE=1"}},
       {"causes", "log rccl-channels.log", Exit::Clean, {"Channels    32"}},
       {"tcp-as-rdma", "log ofi-tcp.log", Exit::Clean, {"8 over sockets", "its tcp provider"}, {"by RDMA"}},
       {"tcp-as-rdma", "log fastsocket.log", Exit::Clean, {"FastSocket sends over TCP"}, {"by RDMA"}},
       {"summary-slips", "log merged.log", Exit::Clean, {"3 devices of 6 ports (RoCE)"}},
       {"summary-slips", "log one-rank.log", Exit::Clean, {}, {"GB/s"}}});
}

TEST_CASE("a job that the log shows to have failed is an error, with its first cause", "[job]") {
  checkCases(
      "log",
      {{"attn-level",
        "log job.log --strict",
        Exit::Findings,
        {"warning: the NVLink fabric reports reduced bandwidth", "warning: the library ignores a setting"}},
       {"blames-reporters-not-peer",
        "log job.log",
        Exit::Findings,
        {"gpu002 did not answer gpu[001,003-004] on mlx5_0"}},
       {"causes", "log port-error.log", Exit::Clean, {"warning: an RDMA port went down"}},
       {"causes", "log imex.log", Exit::Findings, {"nvidia-imex"}},
       {"fatal-warning-unknown",
        "log imex.log",
        Exit::Findings,
        {"nvidia-imex", "1 error"},
        {"firewall", "does not know"}},
       {"fatal-warning-unknown", "log nvls-warn.log", Exit::Findings, {"NCCL_NVLS_ENABLE=0"}, {"firewall"}},
       {"fatal-warning-unknown", "log nvls-old.log", Exit::Findings, {"error: NVLS could not be set up"}},
       {"fatal-warning-unknown", "log per-task.log", Exit::Findings, {"--gpus-per-task"}, {"firewall"}},
       {"fatal-warning-unknown", "log memlock-cq.log", Exit::Findings, {"ulimit -l"}},
       {"fatal-warning-unknown", "log loopback.log", Exit::Findings, {"leave lo out"}},
       {"fatal-warning-unknown",
        "log flap-new.log",
        Exit::Clean,
        {"warning: an RDMA port went down", "note: an RDMA port came up"}},
       {"host-dropped-as-damaged", "log job.log", Exit::Findings, {"10.0.0.2 did not answer gpunode1"}},
       {"lost-output",
        "log lost-output.log",
        Exit::Findings,
        {"rank 0 on node01 gave up waiting for BROADCAST number 3", "some ranks of node02 went unchecked"},
        {"job-ranks-stalled"}},
       {"no-finding-on-bad-job", "log watchdog.log", Exit::Findings, {"rank 1 on gpu002 gave up"}},
       {"ports-on-other-subnets",
        "log ring-cable.log",
        Exit::Findings,
        {"198.51.100.1 of rocep1s0f0:1", "different subnets", "NCCL_CROSS_NIC"}},
       {"rccl-fatal",
        "log oom.log",
        Exit::Findings,
        {"error: a GPU had no memory left", "error: the network has failed"}},
       {"rccl-fatal", "log scratch.log", Exit::Findings, {"set HSA_NO_SCRATCH_RECLAIM=1"}}});
}

TEST_CASE("what holds a job back is named", "[job]") {
  checkCases(
      "log",
      {{"cpu-affinity",
        "log one-core.log --strict",
        Exit::Findings,
        {"8 ranks are each confined to one core", "4 ranks run on no core near their GPUs", "topo bind"}},
       {"cpu-affinity", "log one-core-old.log --strict", Exit::Findings, {"2 ranks are each confined"}},
       {"nvls-lost", "log nvls-silent.log --strict", Exit::Findings, {"[job-nvls-lost]"}},
       {"no-finding-on-bad-job",
        "log one-nic.log --strict",
        Exit::Findings,
        {"NCCL_IB_HCA=mlx5_0 leaves 1 port for 8 GPUs"}},
       {"no-finding-on-bad-job",
        "log settings.log --strict",
        Exit::Findings,
        {"NCCL_PROTO=LL leaves", "leaves the job 2 channels"}}});
}

TEST_CASE("a measurement stands beside the model, and wrong values are an error", "[job]") {
  checkCases("log",
             {{"summary-slips",
               "log table.log",
               Exit::Clean,
               {"80 GB/s by all_reduce at 8 GiB; 192 modelled by the log's rings", "[job-below-model]"}},
              {"no-finding-on-bad-job",
               "log failed-test.log",
               Exit::Findings,
               {"41.12 GB/s", "[job-wrong-results]"}}});
}

}  // namespace
}  // namespace topo::test
