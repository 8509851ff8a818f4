#include "cli.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "console.hpp"
#include "inputs.hpp"
#include "topo/base/file.hpp"
#include "topo/base/source_text.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// CLI11's own files, which several commands may share: each takes the lines before any section, and those of
/// its own.
class SharedConfig : public CLI::ConfigTOML {
 public:
  explicit SharedConfig(const CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const auto path = app_.get_config_ptr()->as<std::string>();
    std::string text(kMebibyte + 1, '\0');
    text.resize(static_cast<std::size_t>(input.read(text.data(), std::ssize(text)).gcount()));
    if (text.size() > kMebibyte) throw Error("{}: larger than the limit of 1 MiB", path);
    if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
    if (text.find('\0') != std::string::npos) throw Error("{}:1: not plain text; save it as UTF-8", path);
    std::istringstream lines(text);
    std::vector<CLI::ConfigItem> own;
    for (auto& item : CLI::ConfigTOML::from_config(lines)) {
      const auto refuse = [&](std::string_view word, std::string_view cause) {
        throw Error("{}: \"{}\" {}", SourceText(path, text).place(std::min(text.find(word), text.size())),
                    word, cause);
      };
      const auto section = item.parents.empty() ? "" : item.parents.front();
      if (!section.empty() && !commandNamed(section)) refuse(section, "is no command");
      if (item.name == "++" || item.name == "--" ||
          (!section.empty() && "topo " + section != app_.get_name()))
        continue;
      const auto* option = app_.get_option_no_throw("--" + item.name);
      if (option == nullptr || !option->get_configurable())
        refuse(item.name, "is no option of `" + app_.get_name() + "`");
      if (option->get_expected_max() == 0 && !std::ranges::all_of(item.inputs, isTruthValue))
        refuse(item.name, "is a switch, so its value is true or false");
      item.parents.clear();
      addItem(own, std::move(item), *option);
    }
    return own;
  }

 private:
  static bool isTruthValue(const std::string& text) {
    bool value = false;
    return CLI::detail::lexical_cast(text, value);
  }

  /// CLI11 heeds only the first line for an option, and takes a list only for one that may be repeated.
  static void addItem(std::vector<CLI::ConfigItem>& items, CLI::ConfigItem item, const CLI::Option& option) {
    const auto earlier = std::ranges::find(items, item.name, &CLI::ConfigItem::name);
    const bool isRepeatable = option.get_expected_max() > 1;
    if (!isRepeatable) item.inputs = {fmt::format("{}", fmt::join(item.inputs, ","))};
    if (earlier == items.end()) {
      items.push_back(std::move(item));
    } else if (isRepeatable) {
      earlier->inputs.insert(earlier->inputs.end(), item.inputs.begin(), item.inputs.end());
    } else {
      *earlier = std::move(item);
    }
  }

  const CLI::App& app_;
};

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

void protectInputs(const Command& command, const CLI::App& app) {
  const auto* output = app.get_option_no_throw("--output");
  if (output == nullptr || output->empty()) return;
  for (const auto& option : command.options) {
    if (!namesInput(option)) continue;
    for (const auto& input : app.get_option(option.flags)->results())
      refuseToReplace(command, input, output->results().back());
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
  protectInputs(command, app);
  Remarks remarks;
  try {
    return command.run(remarks);
  } catch (const Error&) {
    // One of them may be why the work could not be done.
    printRemarks(remarks);
    throw;
  }
}

}  // namespace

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

}  // namespace topo
