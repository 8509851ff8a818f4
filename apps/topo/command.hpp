#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>
#include "topo/base/error.hpp"
#include "topo/findings/verdict.hpp"

namespace topo {

inline constexpr const char* kOutputFlags = "-o,--output";
inline constexpr const char* kFormatFlags = "-f,--format";

/// The target of the option that names a file of further options.
struct ConfigFile {};

/// An option or operand. Help, the man page and the completions are all made from these.
struct Option {
  std::string flags;  ///< `-o,--output`, or an operand's name: `FILE`
  std::string value;  ///< what stands after it: `LIST`; empty for a switch or an operand
  std::string help;
  /// A plain string is a required operand or has a default; a vector may be given many times.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*, ConfigFile>
      target;
  std::vector<std::string> choices{};
  std::string* placeInConfig = nullptr;  ///< is told `site.conf:3` if a file of options has given the value

  bool isOperand() const { return !flags.starts_with('-'); }
  /// What stands for its value in the help: `FILE`.
  const std::string& placeholder() const { return isOperand() ? flags : value; }
};

struct Example {
  std::string command;
  std::string purpose;
};

/// Whether a result may take the place of `file`, which is `input` or lies below it.
using ReplacementRule = std::function<bool(const std::string& input, const std::string& file)>;

struct Command {
  std::string summary;
  std::vector<Option> options;
  std::vector<Example> examples;
  /// Owns the arguments that the options point into. The remarks that it has not printed when it fails are
  /// printed before the error.
  std::function<ExitStatus(Remarks& remarks)> run;
  /// Without one, the result replaces no input.
  ReplacementRule mayReplace{};
  /// Where the words after `--` go, if the command runs a program.
  std::optional<std::vector<std::string>>* program = nullptr;
  // These two come from the table of commands.
  std::string name{};
  std::string task{};  ///< its heading in the help
};

std::vector<Command> allCommands();
/// Sets up only that one: the others would be a measurable part of a short run.
std::optional<Command> commandNamed(std::string_view name);

Command detectCommand();
Command dumpCommand();
Command trimCommand();
Command validateCommand();
Command graphLoadCommand();
Command planCommand();
Command logCommand();
Command bindCommand();
Command diffCommand();
Command checkCommand();
Command networkCommand();
Command snapshotCommand();
Command memoryCommand();
Command explainCommand();

inline constexpr const char* kProgramSummary =
    "Inspect GPU nodes, and the topology files that NCCL, RCCL and SCCL load";

}  // namespace topo
