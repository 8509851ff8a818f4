#pragma once

// Options that mean the same on every command that has them.

#include <algorithm>
#include <set>

#include "command.hpp"
#include "topo/api/views.hpp"
#include "topo/base/rule.hpp"
#include "topo/machine/machine.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

Option outputOption(std::optional<std::string>& path);
/// The first of `names` becomes the default.
Option formatOption(std::string& format, const std::vector<std::string>& names);
Option releaseOption(std::optional<std::string>& release);
std::optional<Release> chosenRelease(const std::optional<std::string>& name);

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

/// How a topology is shown, and where.
struct ViewArguments {
  std::string format;
  std::optional<std::string> release;
  std::optional<std::string> output;
  bool policy = false;

  std::vector<Option> options();
  void show(const Document& document, const Release& forRelease, Remarks& remarks,
            bool isAsRead = false) const;
  /// Converts a file that was read to the dialect of `--for` first, if the view is the file itself.
  void showFile(Document& document, Remarks& remarks, bool isAsRead = false) const;
};

struct SelectionArguments {
  std::optional<std::string> gpus;
  std::optional<std::string> nics;
  bool asTemplate = false;

  std::vector<Option> options();
  Selection selection() const;
};

/// Which findings count.
struct FindingArguments {
  bool strict = false;
  std::vector<std::string> ignored;

  std::vector<Option> options();
  std::set<Rule> ignoredRules() const;
  ExitStatus statusFor(std::size_t errors, std::size_t warnings) const;
};

struct MachineArguments {
  std::optional<std::string> sysroot;
  std::optional<std::string> probeTimeout;

  std::vector<Option> options();
  Machine open() const;
};

}  // namespace topo
