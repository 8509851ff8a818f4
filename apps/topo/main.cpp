#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <string>

#include "command.hpp"
#include "config_file.hpp"
#include "console.hpp"
#include "topo/base/error.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"
#include "topo/validate/input.hpp"

namespace topo {
namespace {

namespace fs = std::filesystem;

/// Whether a search of `directory` for hosts, logs or files to validate would come upon `file`.
bool isFoundIn(const std::string& directory, const std::string& file) {
  return !OpenedNode::namesMachine(directory) &&
         (wouldFind(directory, {}, file) || wouldFind(directory, searchForXml(), file));
}

/// Whether the option's values are paths that the command reads.
bool namesInput(const Option& option) {
  constexpr std::array kPlaceholders{"FILE", "NODE", "INPUT", "GRAPH", "PATH"};
  return option.flags != kOutputFlags && std::ranges::count(kPlaceholders, option.placeholder()) > 0;
}

/// Throws an Error if writing to `output` would destroy what the command reads as `input`: a file, standard
/// input or a directory of files.
void refuseToReplace(const Command& command, const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (output == "-" || input == OpenedNode::kLive || !fs::is_regular_file(output, ignored) ||
      namesOpenDescriptor(output))
    return;
  const bool isRead =
      fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored) || isFoundIn(input, output);
  if (isRead && !(command.mayReplace && command.mayReplace(input, output)))
    throw Error(
        "{}: -o would replace this file, which `topo {}` reads, with another kind of file; write elsewhere",
        output, command.name);
}

void declare(CLI::App& app, const Option& option) {
  if (std::holds_alternative<ConfigFile>(option.target)) {
    app.set_config(option.flags, "", option.help)->type_name(option.value);
    app.config_formatter(std::make_shared<SharedConfig>(app));
    return;
  }
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.flags, **flag, option.help);
    return;
  }
  CLI::Option* declared = nullptr;
  if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    declared = app.add_option(option.flags, **text, option.help)->required(option.isOperand());
  } else if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    // A repeatable option takes one value each time, so that operands may follow it.
    declared = app.add_option(option.flags, **list, option.help)->allow_extra_args(option.isOperand());
    declared->required(option.isOperand());
  } else {
    auto* const optional = std::get<std::optional<std::string>*>(option.target);
    declared = app.add_option_function<std::string>(
        option.flags, [optional](const std::string& value) { *optional = value; }, option.help);
  }
  declared->type_name(option.value);
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices).description(""));
}

std::string examplesOf(const Command& command) {
  std::string text = "Examples:";
  for (const auto& example : command.examples)
    text += fmt::format("\n  {}\n      {}", example.command, example.purpose);
  return text;
}

[[noreturn]] void refuseCommand(std::string_view word, const std::vector<Command>& commands) {
  std::vector<std::string_view> names;
  names.reserve(commands.size());
  for (const auto& command : commands) names.emplace_back(command.name);
  const auto near = closestWord(word, names);
  throw Error("unknown command \"{}\"; {}", word,
              near ? fmt::format("did you mean {}?", *near) : "see `topo --help`");
}

/// Returns false if it has printed help or the version, so that nothing is left to do.
bool parse(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    Output(std::nullopt).finish(text.str());
    return false;
  } catch (const CLI::ParseError& error) {
    const auto* config = app.get_config_ptr();
    const auto file = config != nullptr && config->count() > 0 ? config->as<std::string>() : "";
    throw Error("{}{}; see `{} --help`", error.what(),
                file.empty() || contains(error.what(), file) ? "" : ", on the command line or in " + file,
                app.get_name());
  }
  return true;
}

/// An unset shell variable gives an empty path.
void refuseEmptyPaths(const Command& command, const CLI::App& app) {
  for (const auto& option : command.options) {
    if (!namesInput(option) && option.flags != kOutputFlags) continue;
    const auto name = option.flags.substr(option.flags.find(',') + 1);
    if (std::ranges::count(app.get_option(name)->results(), "") > 0)
      throw Error("{} is empty, where it should name a file", name);
  }
}

void protectInputs(const Command& command, const CLI::App& app) {
  const auto* output = app.get_option_no_throw("--output");
  if (output == nullptr || output->empty()) return;
  for (const auto& option : command.options) {
    if (!namesInput(option)) continue;
    for (const auto& input : app.get_option(option.flags)->results())
      refuseToReplace(command, input, output->results().back());
  }
}

/// `-o x.svg` stands for `--format svg`, unless a format is given.
void chooseFormatByOutput(const Command& command, const CLI::App& app) {
  const auto* output = app.get_option_no_throw("--output");
  const auto format = std::ranges::find(command.options, kFormatFlags, &Option::flags);
  if (output == nullptr || output->empty() || format == command.options.end() ||
      !app.get_option("--format")->empty())
    return;
  const auto ending = lowerCase(fs::path(output->results().back()).extension().string());
  for (const auto& choice : format->choices) {
    if (ending == '.' + choice) *std::get<std::string*>(format->target) = choice;
  }
}

ExitStatus runCommand(const Command& command, int argc, char** argv) {
  CLI::App app(command.summary, "topo " + command.name);
  app.footer(examplesOf(command));
  for (const auto& option : command.options) declare(app, option);
  auto* const end = std::find(argv, argv + argc, std::string_view("--"));
  if (command.program != nullptr && end != argv + argc) {
    command.program->emplace(end + 1, argv + argc);
    argc = static_cast<int>(end - argv);
  }
  if (!parse(app, argc, argv)) return ExitStatus::Clean;
  refuseEmptyPaths(command, app);
  // A name alone must not turn a report into a rewrite of its input, so both formats have to be harmless.
  protectInputs(command, app);
  chooseFormatByOutput(command, app);
  protectInputs(command, app);
  const auto* config = dynamic_cast<const SharedConfig*>(app.get_config_formatter().get());
  for (const auto& option : command.options) {
    if (option.placeInConfig == nullptr || config == nullptr || app.get_option(option.flags)->empty())
      continue;
    *option.placeInConfig = config->placeOf(app.get_option(option.flags)->results().back()).value_or("");
  }
  Remarks remarks;
  try {
    return command.run(remarks);
  } catch (const Error& error) {
    // One of them may be why the work could not be done.
    printRemarks(remarks);
    const auto* bad = dynamic_cast<const BadValue*>(&error);
    if (const auto place = config != nullptr && bad != nullptr ? config->placeOf(bad->value()) : std::nullopt)
      throw Error("{}: {}", *place, error.what());
    throw;
  }
}

/// Parses the command line and runs the command that it names, or prints help. Misuse is an Error.
ExitStatus runCommandLine(int argc, char** argv) {
  const std::string_view word = argc > 1 ? argv[1] : "";
  if (const auto command = commandNamed(word)) return runCommand(*command, argc - 1, argv + 1);
  const auto commands = allCommands();
  if (argc > 1 && !word.starts_with('-')) refuseCommand(word, commands);

  CLI::App app(kProgramSummary, "topo");
  app.set_version_flag("--version", "topo " TOPO_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  for (const auto& command : commands) {
    auto* const subcommand =
        app.add_subcommand(command.name, command.summary)->footer(examplesOf(command))->group(command.task);
    for (const auto& option : command.options) declare(*subcommand, option);
  }
  app.footer(
      "`topo COMMAND --help` gives a command's options and examples.\nExit status: 0 nothing wrong, 1 "
      "findings or differences, 2 the work could not be done.");
  if (argc == 1) {
    printToStderr(app.help());
    return ExitStatus::Trouble;
  }
  if (parse(app, argc, argv)) throw Error("the command must come first; see `topo --help`");
  return ExitStatus::Clean;
}

/// `topo help`, `topo help COMMAND` and `topo version` are other spellings of those options.
ExitStatus runWords(std::vector<char*> words) {
  const std::string_view first = words.size() > 1 ? words[1] : "";
  std::string option = fmt::format("--{}", first);
  if (first == "help" || first == "version") {
    words.erase(words.begin() + 1);
    words.push_back(option.data());
  }
  return runCommandLine(static_cast<int>(words.size()), words.data());
}

}  // namespace
}  // namespace topo

int main(int argc, char** argv) {
  // A closed pipe ends the program quietly, even if the parent ignored the signal; a file-size limit is
  // a failed write like any other.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(topo::runWords({argv, argv + argc}));
  } catch (const std::bad_alloc&) {
    topo::printError("out of memory");
  } catch (const std::exception& error) {
    topo::printError(error.what());
  }
  return static_cast<int>(topo::ExitStatus::Trouble);
}
