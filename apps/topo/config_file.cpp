#include "config_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "command.hpp"
#include "topo/base/encoding.hpp"
#include "topo/base/file.hpp"
#include "topo/base/source_text.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

SourceText readConfig(const std::string& path, std::istream& input) {
  std::string text(kMebibyte + 1, '\0');
  text.resize(static_cast<std::size_t>(input.read(text.data(), std::ssize(text)).gcount()));
  if (text.size() > kMebibyte) throw Error("{}: larger than the limit of 1 MiB", path);
  convertUtf16(text);
  if (text.find('\0') != std::string::npos) throw Error("{}:1: not plain text; save it as UTF-8", path);
  return {path, std::string(withoutUtf8Mark(text))};
}

/// CLI11 keeps no positions, so this is the first line that holds the word and is no comment.
std::string placeOfWord(const SourceText& source, std::string_view word) {
  const auto text = source.text();
  for (const auto line : split(text, "\n")) {
    if (contains(line, word) && !trimmed(line).starts_with('#'))
      return source.place(static_cast<std::size_t>(line.data() - text.data()));
  }
  return source.name();
}

/// CLI11 would take `expect: node.xml` for a switch called `xml`, in a section `expect: node`.
void requireAssignments(const SourceText& source) {
  const auto text = source.text();
  for (const auto whole : split(text, "\n")) {
    const auto line = trimmed(whole.substr(0, whole.find('#')));
    if (line.starts_with(';') || line.starts_with('[') || contains(line, "=") ||
        line.find_first_of(" \t:") == std::string_view::npos)
      continue;
    throw Error("{}: this line lacks its \"=\"; write name = value",
                source.place(static_cast<std::size_t>(whole.data() - text.data())));
  }
}

bool isTruthValue(const std::string& text) {
  bool value = false;
  return CLI::detail::lexical_cast(text, value);
}

/// CLI11 heeds only the first line for an option, and takes a list only for one that may be repeated.
void addItem(std::vector<CLI::ConfigItem>& items, CLI::ConfigItem item, const CLI::Option& option) {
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

}  // namespace

std::vector<CLI::ConfigItem> SharedConfig::from_config(std::istream& input) const {
  source_ = readConfig(app_.get_config_ptr()->as<std::string>(), input);
  requireAssignments(source_);
  const auto refuse = [&](std::string_view word, std::string_view cause) {
    throw Error("{}: \"{}\" {}", placeOfWord(source_, word), word, cause);
  };
  std::istringstream lines{std::string(source_.text())};
  items_.clear();
  for (auto& item : CLI::ConfigTOML::from_config(lines)) {
    const auto section = item.parents.empty() ? "" : item.parents.front();
    if (!section.empty() && !commandNamed(section)) refuse(section, "is no command");
    if (item.name == "++" || item.name == "--" || (!section.empty() && "topo " + section != app_.get_name()))
      continue;
    const auto* option = app_.get_option_no_throw("--" + item.name);
    if (option == nullptr || !option->get_configurable())
      refuse(item.name,
             fmt::format("is no option of `{}`; another command's go below its name, such as [check]",
                         app_.get_name()));
    if (option->get_expected_max() == 0 && !std::ranges::all_of(item.inputs, isTruthValue))
      refuse(item.name, "is a switch, so its value is true or false");
    item.parents.clear();
    addItem(items_, std::move(item), *option);
  }
  return items_;
}

std::optional<std::string> SharedConfig::placeOf(std::string_view value) const {
  for (const auto& item : items_) {
    // The command line overrides the file.
    if (app_.get_option("--" + item.name)->results() != item.inputs) continue;
    for (const std::string_view input : item.inputs) {
      if (input == value || std::ranges::count(split(input, ", "), value) > 0)
        return placeOfWord(source_, value);
    }
  }
  return std::nullopt;
}

}  // namespace topo
