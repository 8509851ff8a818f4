#include <array>

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

constexpr std::array kSecrets{"secret", "alice",    "example",         "00e04c680a1b", "dd03",   "03dd",
                              "DD03",   "e3aa140f", "164049466498974", "10.1.2.3",     "7654321"};

void checkNoSecretIn(const std::string& text) {
  for (const char* secret : kSecrets) CHECK_THAT(text, !says(secret));
}

/// A node whose conf file names a topology file in a user's home.
struct NodeWithSecrets : FakeMachine {
  NodeWithSecrets() {
    addNode();
    write("proc/sys/kernel/hostname", "secret7.example.org\n");
    addInterface("sys/devices/platform/usb1/1-1", "enx00e04c680a1b", 1000);
    write("etc/rccl.conf",
          "# by "
          "alice\nNCCL_COMM_ID=10.1.2.3:1\nNCCL_P2P_LEVEL=alice\nNCCL_TOPO_FILE=/home/alice/7654321/secret "
          "7.xml\n");
  }

  /// The rules and the verdict that `check` has for this node in that form.
  std::string verdictOf(const std::string& form) const {
    return shell("topo check " + form +
                     " -f json | jq -c '[.files[] | .verdict, [.diagnostics[].rule]]' || true",
                 root())
        .out;
  }
};

TEST_CASE("--anonymize lets nothing unknown through, however the file in use is spelt", "[cli]") {
  const NodeWithSecrets machine;
  const auto good = detect(machine).out;
  const std::vector<std::string> files{
      good,
      "<!-- from Asecret7, topo-ignore 10.1.2.3 -->" + good,
      replacedAll(good, "\"", "'"),
      replacedAll(good, "=\"", " = \""),
      replacedAll(good, "\" ", "\"\n\t"),
      replacedAll(replacedAll(good, "guid=", "GUID="), "unique_id=", "uuid="),
      replaced(good, "<system", "alice@secret9:~$ topo detect\n<system owner=\"alice\""),
      replaced(good, "</system>", "<site alice=\"secret\">10.1.2.3</site></system>"),
      replaced(good, "mlx5_0", "alice0"),
      replaced(good, "speed=\"400000\"", "speed=\"ask alice\""),
      "\xef\xbb\xbf" + good,
      good.substr(0, good.find("guid=") + 14)};
  for (const auto& file : files) {
    INFO(file.substr(0, 600));
    machine.write("home/alice/7654321/secret 7.xml", file);
    shell("topo snapshot --sysroot . --anonymize -o s.json", machine.root());
    checkNoSecretIn(machine.read("s.json"));
    CHECK(machine.verdictOf("s.json") == machine.verdictOf("."));
  }
  const auto detected = shell("topo detect --sysroot s.json", machine.root()).out;
  checkNoSecretIn(detected);
  CHECK(occurrences(detected, "<net ") == 5);
  CHECK_THAT(machine.verdictOf("s.json"), says("truncated"));
}

TEST_CASE("--anonymize hides the home and the directory of a live process", "[cli]") {
  const Scratch scratch;
  scratch.write("alice/.rccl.conf", "NCCL_TOPO_FILE=secret.xml\n");
  scratch.write("alice/secret.xml", "<system version=\"2\" name=\"secret\"/>");
  const auto snapshot = shell(
                            "cd alice; HOME=$PWD NCCL_CONF_FILE=$PWD/.rccl.conf NCCL_GRAPH_FILE=/alice.xml "
                            "topo snapshot --anonymize",
                            scratch.root())
                            .out;
  checkNoSecretIn(snapshot);
  CHECK_THAT(snapshot, says(R"(<system version=\"2\" name=\"host\"/>)"));
}

TEST_CASE("--anonymize masks what a vendor's library says of its failure", "[cli]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  auto snapshot = run("snapshot " + machine.root()).json();
  const auto failure =
      "could not be loaded (/opt/x/libalice.so: undefined symbol: secret7, for libnvidia-ml.so.1 on "
      "10.1.2.3)";
  snapshot["vendors"]["nvml"] =
      nlohmann::json{{"devices", nlohmann::json::array()}, {"failure", failure}}.dump();
  for (const char* command : {"snapshot - --anonymize", "dump - -f inventory --anonymize"}) {
    const auto out = run(command, snapshot.dump()).out;
    checkNoSecretIn(out);
    CHECK_THAT(out,
               says("could not be loaded (anon") && says("undefined symbol") && says("libnvidia-ml.so.1"));
  }
}

TEST_CASE("--anonymize covers inventories, and changes no hardware", "[cli]") {
  const NodeWithSecrets machine;
  shell(
      "topo detect --sysroot . -f inventory -o real.json; topo dump real.json -f inventory --anonymize -o "
      "anon.json",
      machine.root());
  checkNoSecretIn(machine.read("anon.json"));
  shell("topo diff --strict real.json anon.json", machine.root());
  const auto edited = replaced(replaced(detect(machine).out, "mlx5_0", "alice0"), "gfx942", "secret");
  checkNoSecretIn(run("dump - -f inventory --anonymize", edited).out);
  CHECK_THAT(run(Exit::Trouble, "dump - --anonymize", edited).err, says("needs --format inventory"));
}

}  // namespace
}  // namespace topo::test
