#include "support/run.hpp"

#include "topo/base/text.hpp"
#include "topo/findings/rule.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>

namespace topo::test {
namespace {

/// Where topo and the stand-ins are. TOPO_PROGRAMS puts another build of them to the same tests.
std::string programFolder() {
  const char* other = std::getenv("TOPO_PROGRAMS");
  return other != nullptr ? other : TOPO_BINARY_DIR;
}

}  // namespace

void recordFiredRule(std::string_view name) {
  if (const char* path = std::getenv("TOPO_FIRED_RULES"))
    std::ofstream(path, std::ios::app) << std::string(name) + '\n';
}

Outcome shell(Exit demanded, const std::string& command, const std::string& directory) {
  const Scratch scratch;
  // A sanitizer's report must not pass for one of topo's own statuses.
  const auto script = scratch.write(
      "script",
      fmt::format("set -o pipefail\nexport PATH='{}':$PATH ASAN_OPTIONS=exitcode=99:handle_sigill=1\n"
                  "unset ${{!NCCL_*}} NO_COLOR\ncd '{}' || exit 98\n{}\n",
                  programFolder(), directory, command));
  const int status = std::system(fmt::format("bash '{0}' </dev/null >'{0}.out' 2>'{0}.err'", script).c_str());
  Outcome outcome{scratch.read("script.out"), scratch.read("script.err")};
  INFO(command << '\n' << outcome.out.substr(0, 2000) << outcome.err);
  REQUIRE(WIFEXITED(status));
  CHECK(WEXITSTATUS(status) == static_cast<int>(demanded));
  for (const std::string_view start : {" [", R"("rule": ")"}) {
    for (auto at = outcome.out.find(start); at != std::string::npos; at = outcome.out.find(start, at + 1)) {
      const auto rest = std::string_view(outcome.out).substr(at + start.size(), 64);
      if (const auto* rule = findRule(rest.substr(0, rest.find_first_of("]\"")));
          rule != nullptr && !contains(command, "explain"))
        recordFiredRule(rule->name);
    }
  }
  return outcome;
}

Outcome run(Exit demanded, const std::string& arguments, std::string_view input) {
  const Scratch scratch;
  return shell(demanded, fmt::format("topo {} <'{}'", arguments, scratch.write("input", input)));
}

Outcome detect(const FakeMachine& machine, const std::string& arguments) {
  return run(fmt::format("detect --sysroot {} {}", machine.root(), arguments));
}

Outcome runLive(const FakeMachine& machine, const std::string& arguments, const std::string& behaviour,
                Exit demanded) {
  return shell(
      demanded,
      fmt::format("export STAND_IN={0}; LD_LIBRARY_PATH='{1}/stand_ins/'$STAND_IN_PATH:'{1}/stand_ins' "
                  "HOME=$PWD '{2}/tests/system/with_sys.sh' . topo {3}",
                  behaviour, programFolder(), TOPO_SOURCE_DIR, arguments),
      machine.root());
}

std::string sourceFile(const std::string& name) {
  return Scratch(TOPO_SOURCE_DIR).read(name);
}

}  // namespace topo::test
