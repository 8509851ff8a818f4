#include <fmt/format.h>

#include "support/patient.hpp"
#include "support/run.hpp"

namespace topo::test {
namespace {

TEST_CASE("--expect takes a template, and from an inventory more than a file holds", "[health]") {
  Patient node;
  node.write("good.json", detect(node, "-f inventory").out);
  node.write("template.xml", detect(node, "--template --nics mlx5_0").out);
  node.check(Exit::Clean, "--strict --expect template.xml");
  for (const std::string bus : {"13", "23", "33", "43"})
    node.set("0000:" + bus + ":00.0", "vbios_version", "113-NEW");
  node.check(Exit::Clean, "--strict --expect good.xml");
  CHECK(node.findings("differs-from-expected", "--expect good.json") ==
        "warning: GPU 0000:13:00.0, GPU 0000:23:00.0, GPU 0000:33:00.0 and 1 more have firmware 113-NEW "
        "instead of 113-TEST\n");
  node.check(Exit::Clean, "--expect good.json --ignore firmware");
  node.remove(FakeMachine::kfdNode(3));
  node.remove(node.directoryOf("0000:43:00.0"));
  CHECK_THAT(node.findings("differs-from-expected", "--expect template.xml"),
             says("GPU 0000:43:00.0") && says("missing"));
}

TEST_CASE("lost GPUDirect is a difference in every form", "[health]") {
  const Patient node;
  node.write("good.json", detect(node, "-f inventory").out);
  node.remove("sys/kernel/mm/memory_peers");
  node.check(Exit::Clean, "--strict");
  for (const std::string good : {"good.xml", "good.json"}) {
    for (const std::string host : {".", "<(topo detect --sysroot .)", "<(topo dump . -f inventory)"})
      CHECK_THAT(shell(Exit::Findings, fmt::format("topo diff {} {}", good, host), node.root()).out,
                 says("GPUDirect RDMA is lost"));
    CHECK_THAT(node.findings("differs-from-expected", "--expect " + good),
               says("error: GPUDirect RDMA is lost"));
  }
}

TEST_CASE("a site names the devices that count, and the rules that drain", "[health]") {
  const Patient node;
  node.takePortDown("mlx5_3");
  node.check(Exit::Findings, "--ignore nic-state --error port-down");
  node.check(Exit::Clean, "--ignore nic-state --error iommu-mode,acs-redirect");
  node.check(Exit::Clean, "--strict --nics ^mlx5_3 --expect good.xml");
  node.set("0000:43:00.0", "current_link_width", "4");
  node.check(Exit::Clean, "--gpus 0-2");
  node.check(Exit::Findings, "--gpus 0-3");
  shell("topo diff good.xml . --gpus 0-2 --nics ^mlx5_3", node.root());
  CHECK(node.findings("selected-absent", "--gpus 0-7 --nics mlx5_0,mlx5_7") ==
        "error: --gpus names 0-7, but the node has 4 GPUs\nerror: --nics names mlx5_7, but the node has no "
        "such port\n");
}

TEST_CASE("a file holds a site's options, for each command or for all", "[health]") {
  const Patient node;
  node.takePortDown("mlx5_3");
  node.write("site.conf",
             "\xef\xbb\xbf# ours\r\ngpus = 0,1,2,3\r\n[check]\r\nerror = iommu-mode\r\nerror = "
             "port-down\r\nformat = line\r\n[diff]\r\nignore = nic-state\r\n");
  CHECK_THAT(node.check(Exit::Findings, "--config site.conf").out, says("port-down: port mlx5_3 is down"));
  CHECK_THAT(node.check(Exit::Findings, "--config site.conf -f json").out, says("\"healthy\": false"));
  shell("topo diff good.xml . --config site.conf", node.root());
  node.write("site.conf", "strict = true\nexpcet = good.xml\n");
  CHECK_THAT(node.check(Exit::Trouble, "--config site.conf").err,
             says("site.conf:2: \"expcet\" is no option of `topo check`"));
  node.write("site.conf", "# ours\nstrict = maybe\n");
  CHECK_THAT(node.check(Exit::Trouble, "--config site.conf").err,
             says("site.conf:2: \"strict\" is a switch"));
  CHECK_THAT(node.check(Exit::Trouble, "--config absent.conf").err, says("absent.conf"));
}

}  // namespace
}  // namespace topo::test
