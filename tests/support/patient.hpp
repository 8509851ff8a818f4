#pragma once

#include <string>

#include "support/run.hpp"

namespace topo::test {

/// The tests' node, on which a test plants one fault.
class Patient : public FakeMachine {
 public:
  explicit Patient(const FakeFunction& accelerator = kAmdGpu, int devices = 4) {
    addNode(accelerator, devices);
    write("good.xml", detect(*this).out);
  }

  /// What was detected before any fault was planted. It is also in `good.xml`.
  std::string goodFile() const { return read("good.xml"); }

  /// The report of `topo validate` on the text `file`, against this node.
  std::string validation(Exit demanded, const std::string& file, const std::string& arguments = "") const {
    return run(demanded, "validate - --against " + root() + ' ' + arguments, file).out;
  }
  Outcome check(Exit demanded, const std::string& arguments = "") const {
    return shell(demanded, "topo check . " + arguments, root());
  }
  /// The findings of one rule, as `severity: message` lines.
  std::string findings(const std::string& rule, const std::string& arguments = "") const {
    std::string out;
    // Either verdict will do, but the status must agree with it.
    const auto report =
        shell("topo check . -f json " + arguments +
                  " >report.json; status=$?; cat report.json; "
                  "healthy=$(grep -c '\"healthy\": true' report.json); ((status + healthy == 1))",
              root())
            .json();
    for (const auto& file : report["files"]) {
      for (const auto& each : file["diagnostics"]) {
        if (each["rule"] == rule)
          out += each["severity"].get<std::string>() + ": " + each["message"].get<std::string>() + '\n';
      }
    }
    return out;
  }
  void setAcs(const std::string& bridge, char control) const {
    std::string config(4096, '\0');
    config.replace(0x100, 4, "\x01\x00\x01\x14", 4);  // another capability, and then one at 0x140
    config[0x140] = 0x0d;
    config[0x146] = control;
    write(directoryOf(bridge) + "/config", config);
  }
};

}  // namespace topo::test
