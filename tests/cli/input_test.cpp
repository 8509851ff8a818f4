#include <fmt/format.h>

#include "support/folder_cases.hpp"
#include "support/run.hpp"

namespace topo::test {
namespace {

const std::string kInputCases = TOPO_SOURCE_DIR "/tests/cases/input/";

TEST_CASE("all XML that is written is well-formed, whatever was read", "[cli]") {
  const auto folder = kInputCases + "ill-formed-output";
  for (const std::string file : {"dashes.xml", "latin1.xml", "prompt.xml"}) {
    for (const std::string command : {"dump", "dump -f svg", "trim --template"})
      shell(fmt::format("topo {} {} | xmllint --noout -", command, file), folder);
  }
  CHECK_THAT(shell("topo dump dashes.xml", folder).out, says("<!-- use topo detect - -template -->"));
  CHECK_THAT(shell("topo dump latin1.xml", folder).out, says(R"(<!-- Gr\xfc\xdfe -->)"));
  for (const std::string format : {"xml", "svg"})
    shell(R"(topo detect --sysroot node.json --name $'caf\xe9\x01\xef\xbf\xbf' -f )" + format +
              " | xmllint --noout -",
          kExampleFolder);
  shell(R"(printf '<system version="1"><!-- a---><!--\f--></system>' | topo dump - | xmllint --noout -)");
  shell(R"(sed '1a <!-- a -- \xe9 -->' graph.xml | topo graph-load - -f xml | xmllint --noout -)",
        kExampleFolder);
  CHECK_THAT(run(Exit::Trouble, "dump -", "<system version=\"1\" \u00a0name=\"a\"/>").err,
             says("a no-break space"));
  CHECK_THAT(run(Exit::Trouble, "dump -", "<system version=\"1\"><caf\xe9/></system>").err,
             says("no letter"));
  CHECK_THAT(shell(Exit::Trouble, "topo dump curly.xml", kInputCases + "unclear-messages").err,
             says("curly quotes"));
}

TEST_CASE("a message names the cause", "[cli]") {
  const auto folder = kInputCases + "unclear-messages";
  CHECK_THAT(shell(Exit::Findings, "topo validate nbsp.xml", folder).out,
             says("the value holds a no-break space"));
  CHECK_THAT(shell(Exit::Trouble, "topo detect --sysroot null.json", folder).err,
             says("a damaged snapshot: .files./a is not text"));
  CHECK_THAT(shell("topo detect --sysroot utf16.json", folder).out, says("<gpu "));
  CHECK_THAT(run(Exit::Trouble, "dump -", "{\u201cformat\u201d: 1}").err, says("curly quotes"));
  CHECK_THAT(shell(Exit::Trouble, "topo dump node.xml -f json | topo plan -", kExampleFolder).err,
             says("a result of `--format json`"));
  for (const std::string command :
       {"detect --sysroot -", "dump -", "check -", "diff - node.xml", "validate -", "memory --trace -"}) {
    for (const std::string packer : {"tar -cz", "tar -c"}) {
      const auto outcome =
          shell(Exit::Trouble, fmt::format("topo {} < <({} node.xml)", command, packer), kExampleFolder);
      CHECK_THAT(outcome.out + outcome.err, says("unpack the archive"));
    }
  }
}

TEST_CASE("no line is skipped in silence", "[cli]") {
  const auto folder = kInputCases + "skipped-lines";
  const auto trim = "topo trim " + kExampleFolder + "node.xml --guest ";
  CHECK(shell(trim + "guest.xml --map m.csv", folder).out ==
        shell(trim + "guest.xml --map <(tr -cd '0-9:.,\\n' <m.csv)", folder).out);
  const auto withGuest = trim + kExampleFolder + "guest.xml --map ";
  CHECK(shell(withGuest + "title.csv", folder).out ==
        shell(withGuest + "<(tail -n 2 title.csv)", folder).out);
  CHECK_THAT(shell(Exit::Trouble, withGuest + "<(echo '(0000:33:00.0),(0000:00:06.0)')", folder).err,
             says("is not a bus id"));

  CHECK(shell("topo memory --trace trace.csv", folder).out ==
        shell("sed s/Malloc/MALLOC/ trace.csv | topo memory --trace -", folder).out);
  CHECK_THAT(shell("sed s/Malloc/ALLOC/ trace.csv | topo memory --trace -", folder).err,
             says("<stdin>:3: \"ALLOC\" is no event"));

  FakeMachine machine;
  machine.addNode();
  for (const char* line :
       {"export NCCL_TOPO_FILE=/etc/t.xml\n", "\xef\xbb\xbfNCCL_TOPO_FILE=/etc/t.xml\n",
        "NCCL_TOPO_FILE = /etc/t.xml\n", "NCCL_TOPO_FILE /etc/t.xml\n", "NCCL_IB_HCA: mlx5\n"}) {
    machine.write("etc/rccl.conf", line);
    CHECK_THAT(shell("topo check .", machine.root()).out, says("sets nothing"));
  }
}

TEST_CASE("a plan says which settings it does not heed, and which leave no plan", "[cli]") {
  const auto planWith = [](Exit exit, const std::string& lines) {
    return shell(exit, "topo plan h100.xml --conf <(printf '" + lines + "')", kExampleFolder).err;
  };
  CHECK_THAT(planWith(Exit::Clean, R"(NCCL_BUFFSIZE=1024\nNCCL_NTHREADS=64\n)"),
             says("NCCL_BUFFSIZE and NCCL_NTHREADS are not among the settings"));
  CHECK_THAT(planWith(Exit::Clean, R"(# mine\rNCCL_IB_DISABLE=1\r)"), says("sets nothing"));
  CHECK_THAT(planWith(Exit::Trouble, R"(NCCL_IB_HCA="mlx5"\n)"),
             says("for part of a name") && says("h100.xml with /dev/fd/"));
}

TEST_CASE("releases and GPUs may be named as other output names them", "[cli]") {
  const auto output = [](const std::string& arguments) {
    return shell("topo " + arguments, kExampleFolder).out;
  };
  for (const std::string release : {"nccl-2.21.5-1", "nccl-2.21.5+cuda12.4"})
    CHECK(output("validate h100.xml --for " + release) == output("validate h100.xml --for nccl-2.21.5"));
  CHECK(output("trim node.xml --gpus GPU0-GPU1,gpu3") == output("trim node.xml --gpus 0,1,3"));
  CHECK_THAT(shell(Exit::Findings, "topo diff hosts --ignore missing", kExampleFolder).err,
             says("a cost is that of the whole host"));
  CHECK_THAT(shell(Exit::Trouble, "(echo '# mine'; cat node.json) | topo dump -", kExampleFolder).err,
             says("before the JSON"));
}

TEST_CASE("a command that fails still prints the remarks that it had made", "[cli]") {
  const auto outcome =
      shell(Exit::Trouble, "(cat node.xml; echo stray) | topo trim - --gpus 9", kExampleFolder);
  CHECK_THAT(outcome.err, says("became a comment\ntopo: error: --gpus: there is no GPU 9"));
}

TEST_CASE("a bad value in a file of options is named with its line", "[cli]") {
  const Scratch scratch;
  const auto checkWith = [&](const std::string& line, const std::string& options = "") {
    const auto file = scratch.write("site.conf", "# Our policy.\nstrict = true\n" + line + '\n');
    return shell(Exit::Trouble, fmt::format("topo check node.json --config '{}' {}", file, options),
                 kExampleFolder)
        .err;
  };
  CHECK_THAT(checkWith("ignore = [port-down, port-dwon]"), says("site.conf:3: unknown rule \"port-dwon\""));
  CHECK_THAT(checkWith("gpus = 0,x"), says("site.conf:3: --gpus: \"x\""));
  CHECK_THAT(checkWith("for = nccl-3"), says("site.conf:3: unknown library"));
  CHECK_THAT(checkWith("expect = gone.xml"), says("site.conf:3: gone.xml: cannot read"));
  CHECK_THAT(checkWith("gpus = x", "--gpus 0,x"), says("topo: error: --gpus: \"x\""));
}

TEST_CASE("a log's findings have the same lines whatever ends them", "[cli]") {
  const auto findings = [](const std::string& filter) {
    return shell(filter + " <job.log | topo log -", kExampleFolder).out;
  };
  const auto plain = findings("cat");
  CHECK_THAT(plain, says("<stdin>:") && !says("<stdin>:1:"));
  CHECK(findings(R"(tr '\n' '\r')") == plain);
  CHECK(findings(R"(sed 's/$/\r/')") == plain);
  CHECK(findings(R"(sed '1s/^/10%\r20%\r/')") == plain);
}

TEST_CASE("a stream neither loses a host nor invents one", "[cli]") {
  std::vector<FolderCase> cases;
  for (const std::string file :
       {"bashwarn", "color", "het", "ipv6", "motd-lt", "mpirun", "srun-error", "sshwarn", "ts", "u16"}) {
    for (const std::string way : {"diff - <", "diff "})
      cases.push_back(
          {"stream-chatter", way + file + ".txt", Exit::Findings, {"4 hosts compared: 1 differs\n"}});
  }
  checkCases("input", cases);
}

TEST_CASE("the output of another tool is named, with what to send in its place", "[cli]") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> outputs{
      {"nvidia-smi topo -m",
       "$ nvidia-smi topo -m\n\t\x1b[4mGPU0\tGPU1\tCPU Affinity\tNUMA Affinity\x1b[0m\nGPU0\t X "
       "\tNV18\t0-47\t0\n"},
      {"lspci", "00:00.0 Host bridge: Intel Corporation Device 09a2\n"},
      {"lspci", "0000:18:00.0 3D controller [0302]: NVIDIA Corporation GH100 [10de:2330]\n"},
      {"lspci", "-+-[0000:00]-+-00.0\n"}};
  for (const auto& [tool, text] : outputs) {
    scratch.write("sent.txt", text);
    for (const std::string command :
         {"check", "dump", "validate", "plan", "log", "bind", "trim", "detect", "diff sent.txt"}) {
      const auto outcome = shell(Exit::Trouble, "topo " + command + " sent.txt", scratch.root());
      CHECK_THAT(outcome.out + outcome.err, says("the output of `" + tool + '`') && says("topo snapshot"));
    }
  }
}

}  // namespace
}  // namespace topo::test
