#include <array>
#include <random>

#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// One node in every form, with its tree in `tree/`.
class Forms : public Scratch {
 public:
  Forms() {
    FakeMachine machine(path("tree"));
    machine.addNode();
    machine.write("proc/sys/kernel/hostname", "gpu001\n");
    machine.addInterface("sys/devices/platform/usb1/1-1", "usb0", 100);
    in("topo detect --sysroot tree -o node.xml && topo snapshot --sysroot tree -o snapshot.json && topo dump "
       "tree -f inventory -o inventory.json");
  }
  Outcome in(const std::string& command, Exit demanded = Exit::Clean) const {
    return shell(demanded, command, root());
  }
};

const auto& everyForm() {
  static const std::vector<std::string> kForms{"tree",       "snapshot.json",    "inventory.json",
                                               "node.xml",   "- <snapshot.json", "- <inventory.json",
                                               "- <node.xml"};
  return kForms;
}

TEST_CASE("every command that takes a node takes every form of it", "[detect]") {
  const Forms forms;
  forms.write("graph.xml", sourceFile("share/examples/graph.xml"));
  for (const auto& form : everyForm()) {
    INFO(form);
    CHECK(forms.in("topo dump " + form).out == forms.read("node.xml"));
    CHECK(forms.in("topo trim --gpus 0 " + form).out == forms.in("topo trim --gpus 0 node.xml").out);
    CHECK_THAT(forms.in("topo validate --strict node.xml --against " + form).out,
               says("node.xml: loads in RCCL 2.28.3"));
    CHECK_THAT(forms.in("topo graph-load graph.xml --topology " + form).out, says("mlx5_0 > GPU0"));
    CHECK_THAT(forms.in("topo check --strict " + form).out, says("gpu001: healthy"));
    CHECK_THAT(forms.in("topo check --strict tree --expect " + form).out, says("gpu001: healthy"));
    CHECK_THAT(forms.in("topo diff --strict node.xml " + form).out,
               says("2 hosts compared: no hardware difference"));
    CHECK_THAT(forms.in("topo diff --strict tree --baseline " + form).out, says("tree: 1 host, the same as"));
    CHECK_THAT(forms.in("topo trim node.xml --guest " + form).out, says("0000:43:00.0"));
  }
}

TEST_CASE("a form that lacks what a command needs is refused with the forms that have it", "[detect]") {
  const Forms forms;
  CHECK_THAT(forms.in("topo snapshot --sysroot inventory.json", Exit::Trouble).err,
             says("an inventory does not hold") && says("a tree or a snapshot"));
  CHECK_THAT(forms.in("topo detect --sysroot node.xml", Exit::Trouble).err,
             says("a topology file does not hold") && says("topo dump"));
}

TEST_CASE("an inventory is one line of flat JSON, and opens whole", "[detect]") {
  const Forms forms;
  const auto text = forms.read("inventory.json");
  CHECK(occurrences(text, "\n") == 1);
  const auto gpu = nlohmann::json::parse(text)["gpus"][2];
  CHECK(gpu["number"] == 2);
  CHECK(gpu["busid"] == "0000:33:00.0");
  CHECK(gpu["numa"] == 1);
  CHECK(gpu["cpus"] == "8-15");
  CHECK(gpu["nearest_nics"] == nlohmann::json{"mlx5_2"});
  CHECK(gpu["firmware"] == "113-TEST");
  CHECK(gpu["iommu"].is_null());
  CHECK(forms.in("topo dump inventory.json -f inventory").out == text);
  CHECK(
      forms.in("python3 -m json.tool --sort-keys inventory.json | iconv -t UTF-16 | topo dump - -f inventory")
          .out == text);
  CHECK(forms.in("topo dump node.xml -f inventory").json()["gpus"][2]["firmware"].is_null());
}

TEST_CASE("a random topology comes back whole from its inventory", "[detect]") {
  std::mt19937 random(GENERATE(range(0U, 10U)));
  const auto xml = randomTopology(random);
  const auto inventory = run("dump - -f inventory", xml).out;
  CHECK(run("dump - -f inventory", inventory).out == inventory);
  CHECK(run("dump - -f paths", inventory).out == run("dump - -f paths", xml).out);
}

TEST_CASE("a device without a NUMA node has none in an inventory, wherever RCCL would put it", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  machine.set("0000:41:00.0", "numa_node", "-1");
  const auto inventory = detect(machine, "-f inventory");
  CHECK(inventory.json()["gpus"][3]["numa"].is_null());
  CHECK(run("dump -", inventory.out).out == detect(machine).out);
  CHECK_THAT(run("diff - " + machine.root(), detect(machine).out).out, says("no hardware difference"));
}

TEST_CASE("a damaged inventory is refused with the place of the damage", "[detect]") {
  const auto good = run("dump - -f inventory", kNcclFile).out;
  const std::vector<std::array<std::string, 3>> cases{
      {"\"version\":1", "\"version\":2", "has version 2 of topo-inventory"},
      {"\"numa\":0", "\"numa\":\"0\"", ".gpus[0].numa is not a whole number"},
      {"\"link_generation\":5", "\"link_generation\":99", ".gpus[0] has a link generation"},
      {"\"parent\":\"0000:10", "\"parent\":\"0000:77", ".gpus[0].parent names no device"},
      {"\"host\":0", "\"host\":1", ".gpus[0].host is not among the hosts"},
      {"\"nvlink\"", "\"rope\"", ".gpus[0].links[0].type is none of nvlink, xgmi"},
      {"\"npus\":[]", "\"npus\":[7]", ".npus[0] is not an object"},
      {"\"npus\":[]", "\"npus\":\n[}", "<stdin>:2: not well-formed JSON"}};
  for (const auto& [from, to, message] : cases)
    CHECK_THAT(run(Exit::Trouble, "dump -", replaced(good, from, to)).err, says(message));
}

TEST_CASE("a node equals its own file and inventory, whatever they were written for", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  machine.set("0000:31:00.0", "numa_node", "-1");
  machine.write("own.xml", detect(machine).out);
  machine.write("own.json", detect(machine, "--for nccl -f inventory").out);
  CHECK_THAT(shell("topo diff --strict own.xml own.json .", machine.root()).out,
             says("3 hosts compared: no hardware difference"));
  shell("topo check . --expect own.xml", machine.root());
  CHECK_THAT(shell(Exit::Trouble, "topo validate own.json", machine.root()).err,
             says("an inventory or a snapshot"));
}

}  // namespace
}  // namespace topo::test
