#pragma once

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/fake_machine.hpp"

namespace topo::test {

/// The exit status that a test demands. Any other fails it, so that a crash cannot pass for silence.
enum class Exit : int { Clean = 0, Findings = 1, Trouble = 2 };

struct Outcome {
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// Runs a shell command in `directory`, with the built topo first on the path. A pipeline fails if any part
/// does.
Outcome shell(Exit demanded, const std::string& command, const std::string& directory = ".");
inline Outcome shell(const std::string& command, const std::string& directory = ".") {
  return shell(Exit::Clean, command, directory);
}
/// Runs `topo ARGUMENTS` with `input` on its standard input.
Outcome run(Exit demanded, const std::string& arguments, std::string_view input = "");
inline Outcome run(const std::string& arguments, std::string_view input = "") {
  return run(Exit::Clean, arguments, input);
}
/// `topo detect --sysroot`.
Outcome detect(const FakeMachine& machine, const std::string& arguments = "");

/// Runs `topo ARGUMENTS` on the live machine, in a mount namespace that has `machine`'s tree for /sys and
/// stand-ins for the vendor libraries. `behaviour` is `LIBRARY:MODE`, as stand_in.hpp describes, and may go
/// on with other variables.
Outcome runLive(const FakeMachine& machine, const std::string& arguments, const std::string& behaviour = "",
                Exit demanded = Exit::Clean);

/// Records that a test has seen a rule fire, for tests/system/every_rule.sh. `shell` does so by itself.
void recordFiredRule(std::string_view name);

/// The findings of a report in JSON, as `severity rule` lines.
inline std::string rulesIn(const nlohmann::json& report) {
  std::string out;
  for (const auto& each : report["diagnostics"])
    out += each["severity"].get<std::string>() + ' ' + each["rule"].get<std::string>() + '\n';
  return out;
}

inline const std::string kExampleFolder = TOPO_SOURCE_DIR "/share/examples/";

/// A file of the source tree.
std::string sourceFile(const std::string& name);

}  // namespace topo::test
