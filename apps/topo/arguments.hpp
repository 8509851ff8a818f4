#pragma once

// Options that mean the same on every command that has them.

#include <algorithm>
#include <set>

#include "command.hpp"
#include "topo/api/show.hpp"
#include "topo/findings/rule.hpp"
#include "topo/loader/given_settings.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/machine/machine.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

inline constexpr const char* kNodeForms =
    "A topology file, hwloc XML, an inventory, a snapshot, a tree, live, or - for standard input";

inline constexpr const char* kNodeFormsOrLive =
    "live (default), a topology file, hwloc XML, an inventory, a snapshot, a tree, or - for standard input";

Option outputOption(std::optional<std::string>& path);
/// The first of `names` becomes the default.
Option formatOption(std::string& format, const std::vector<std::string>& names);

/// `--for`, the file of options that may hold it, and TOPO_FOR.
struct ReleaseArguments {
  std::optional<std::string> name;
  std::vector<std::string> names;
  std::string placeInConfig;

  /// `helpOfSeveral` says what it means to give several; without it, a command takes one.
  std::vector<Option> options(const char* helpOfSeveral = nullptr);
  /// At least one, which may leave the release to the node. It remarks on any that is later than topo knows.
  std::vector<ReleaseChoice> choices(Remarks& remarks) const;
  ReleaseChoice choice(Remarks& remarks) const { return choices(remarks).back(); }
};

/// `formatOption` for a table of formats, each with a `name`.
template <class Formats>
Option formatOptionFor(std::string& format, const Formats& formats) {
  std::vector<std::string> names;
  names.reserve(formats.size());
  for (const auto& each : formats) names.emplace_back(each.name);
  return formatOption(format, names);
}

/// The entry of that table that the option, which has been checked, names.
template <class Formats>
const auto& chosenFormat(const std::string& format, const Formats& formats) {
  return *std::find_if(formats.begin(), formats.end(), [&](const auto& each) { return each.name == format; });
}

/// The items of options that may be repeated or hold a comma-separated list.
std::vector<std::string> itemsOf(const std::vector<std::string>& lists);

std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups);

/// The library's variables. No command on files takes them from its own environment.
struct SettingsArguments {
  std::vector<std::string> assignments;
  std::optional<std::string> file;

  std::vector<Option> options();
  GivenSettings given() const { return {assignments, file}; }
};

/// How a topology is shown, and where.
struct ViewArguments {
  std::string format;
  ReleaseArguments release;
  std::optional<std::string> output;
  bool policy = false;
  bool anonymize = false;
  bool pinned = false;
  std::optional<std::string> against;
  SettingsArguments settings;

  std::vector<Option> options();
  Option pinnedOption();
  /// Lets a result replace a node in the form that this view writes, since nothing is lost then. The
  /// arguments must
  /// outlive the rule.
  ReplacementRule replacementRule() const;

  /// Calls `show` with the options, prints the remarks that it adds to `remarks`, and writes what it returns.
  void write(Remarks& remarks, const std::function<std::string(const ViewOptions&)>& show) const;
};

/// The GPUs and NICs that a site's jobs use.
struct ScopeArguments {
  std::optional<std::string> gpus;
  std::optional<std::string> nics;

  std::vector<Option> options();
  /// `node` is null for a fleet.
  Selection selectionOn(const OpenedNode* node) const;
};

struct SelectionArguments {
  ScopeArguments scope;
  bool asTemplate = false;

  std::vector<Option> options();
  Selection selectionOn(const OpenedNode& node) const { return scope.selectionOn(&node); }
};

/// Which findings count.
struct FindingArguments {
  bool strict = false;
  std::vector<std::string> ignored;

  std::vector<Option> options();
  std::set<Rule> ignoredRules() const;
};

struct MachineArguments {
  std::optional<std::string> operand;
  std::optional<std::string> sysroot;
  std::optional<std::string> probeTimeout;

  /// `forms` is the help of the operand.
  std::vector<Option> options(
      const char* forms = "live (default), a directory that holds sys/, or a snapshot");

  /// The operand if there is one, else `--sysroot`, else `live`.
  std::string node() const;

  std::chrono::milliseconds timeout() const;
  OpenedNode open(Remarks& remarks) const;
};

}  // namespace topo
