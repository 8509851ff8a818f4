#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a machine's own file loads, and changes nothing", "[validate]") {
  const Patient node;
  CHECK_THAT(node.validation(Exit::Clean, node.goodFile()), says("[needless-file]") && says("(1 note)"));
  CHECK_THAT(
      node.validation(Exit::Clean, replacedAll(node.goodFile(), "link_width=\"16\"", "link_width=\"8\"")),
      !says("[needless-file]"));
}

TEST_CASE("a link that the file leaves out is unknown only if the machine hides it too", "[validate]") {
  const std::string link = R"( link_speed="32.0 GT/s PCIe" link_width="16"/>)";
  const Patient node;
  node.write("bare.xml", replacedAll(sourceFile("share/examples/small-template.xml"), link, "/>"));
  const auto hiding = sourceFile("share/examples/small-guest.xml");
  const auto validateAgainst = [&](const std::string& guest) {
    node.write("guest.xml", guest);
    return shell("topo validate bare.xml --against guest.xml", node.root()).out;
  };
  CHECK_THAT(validateAgainst(hiding), says("GPU 0001:00:00.0 is unknown [link-unstated]"));
  CHECK_THAT(validateAgainst(replacedAll(hiding, R"(link_speed="" link_width="0")",
                                         R"(link_speed="32.0 GT/s PCIe" link_width="16")")),
             !says("[link-unstated]"));
}

TEST_CASE("RCCL takes dev for a place among the GPUs that it sees", "[validate]") {
  const Patient node;
  const auto withDev = [&](const std::string& dev) {
    return replaced(node.goodFile(), "<gpu number=\"3\"", "<gpu dev=\"" + dev + '"');
  };
  CHECK_THAT(node.validation(Exit::Findings, withDev("4"), "--for rccl-2.21.5"),
             says("[dev-pinned]") && says("crashes RCCL"));
  CHECK_THAT(node.validation(Exit::Clean, withDev("5"), "--for rccl-2.21.5"),
             says("detects no links for it") && !says("[attribute-override]"));
}

TEST_CASE("a net above which only some ranks fill something in is doubled", "[validate]") {
  const Patient node;
  const auto file = replaced(node.goodFile(), " affinity=\"000000ff\"", "");
  CHECK_THAT(node.validation(Exit::Findings, file, "--for rocm-6.4"),
             says("[net-doubled]") && says("NUMA node 0 has no affinity") && says("is misread"));
  CHECK_THAT(node.validation(Exit::Clean, file, "--for rocm-6.3"), !says("[net-doubled]"));
}

TEST_CASE("a keep mark above a GPU without gdr is fatal, with a machine or without", "[validate]") {
  const Patient node;
  const auto marked = replaced(node.goodFile(), "<cpu ", "<cpu keep=\"1\" ");
  CHECK_THAT(node.validation(Exit::Findings, marked, "--for rocm-7.0"),
             says("Attribute gdr of node gpu not found"));
  CHECK_THAT(run(Exit::Findings, "validate - --for rocm-7.0", marked).out,
             says("Attribute gdr of node gpu not found"));
  run("validate - --for rocm-6.3", marked);
}

TEST_CASE("a NIC below what is no switch is lost", "[validate]") {
  const Patient node;
  const auto below = [](const std::string& parent) {
    return R"(<system version="2"><cpu numaid="0"><pci busid=")" + parent +
           R"("><pci busid="0000:14:00.0"/></pci></cpu><cpu numaid="1"><pci busid="0000:31:00.0"/></cpu></system>)";
  };
  CHECK_THAT(node.validation(Exit::Findings, below("0000:13:00.0")),
             says("silently loses net mlx5_0") && says("is misread"));
  CHECK_THAT(node.validation(Exit::Clean, below("0000:11:00.0")), !says("[device-lost]"));
}

TEST_CASE("a NIC on a cpu that RCCL adds is on another host", "[validate]") {
  Patient node;
  node.write("sys/devices/system/node/node2/cpumap", "00ff0000\n");
  node.addFunction("pci0000:80", "0000:80:00.0", kAdapter, 2);
  node.addRdmaPort("0000:80:00.0", "mlx5_8");
  CHECK_THAT(node.validation(Exit::Findings, node.goodFile(), "--for rccl-2.26.6"),
             says("no path from some GPUs to mlx5_8") && says("is misread"));
  CHECK_THAT(node.validation(Exit::Clean, node.goodFile(), "--for rccl-2.26.6 --env NCCL_IB_HCA=^mlx5_8"),
             !says("[net-disconnected]"));
}

TEST_CASE("what the merge trims is not judged, and a real port of a switch is filled in", "[validate]") {
  const Patient node;
  const auto unused = replaced(node.goodFile(), "</cpu>",
                               R"(<pci busid="0000:70:00.0" class="0x060400" link_width="x8"/></cpu>)");
  CHECK_THAT(node.validation(Exit::Clean, unused), says("loads in"));
  const auto below = [](const std::string& parent) {
    return R"(<system version="2"><cpu numaid="0"><pci busid=")" + parent +
           R"("><pci busid="0000:13:00.0"/></pci></cpu><cpu numaid="1"/></system>)";
  };
  CHECK_THAT(node.validation(Exit::Clean, below("0000:12:00.0")), says("loads in"));
  CHECK_THAT(node.validation(Exit::Findings, below("0000:12:07.0")),
             says("Attribute class of node pci not found"));
}

}  // namespace
}  // namespace topo::test
