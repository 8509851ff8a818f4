#include "topo/fleet/line_label.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "topo/base/text.hpp"
#include "topo/xml/schema.hpp"

namespace topo {
namespace {

bool isNumber(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, isDigit);
}

std::string_view withoutIndent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

/// `2026-01-01T10:00:00Z `, or the same with a space for the T.
std::string_view withoutTimeStamp(std::string_view text) {
  if (text.size() < 20 || text[4] != '-' || text[7] != '-' || text[13] != ':' || !isNumber(text.substr(0, 4)))
    return text;
  const auto end = text.find(' ', 13);
  return end == std::string_view::npos ? text : text.substr(end + 1);
}

LabelledLine splitAt(std::string_view line, std::size_t labelEnd, std::size_t textStart) {
  const auto text = line.substr(textStart);
  return {line.substr(0, labelEnd), withoutTimeStamp(text.substr(text.starts_with(' ') ? 1 : 0))};
}

/// `[1,0]<stdout>:`, `[0] ` and `[pod/name/container] `.
std::optional<LabelledLine> splitBracketedLabel(std::string_view line) {
  const auto close = line.find(']');
  if (close == std::string_view::npos) return std::nullopt;
  const auto rest = line.substr(close + 1);
  for (const std::string_view channel : {"]<stdout>:", "]<stderr>:"}) {
    if (const auto end = line.substr(0, line.find(' ')).find(channel); end != std::string_view::npos)
      return splitAt(line, end + 1, end + channel.size());
  }
  return !rest.empty() && isSpace(rest[0]) ? std::optional(splitAt(line, close + 1, close + 1))
                                           : std::nullopt;
}

}  // namespace

std::optional<LabelledLine> splitLabel(std::string_view line) {
  line = withoutIndent(withoutTimeStamp(line));  // srun pads task numbers
  auto end = static_cast<std::size_t>(
      std::ranges::find_if(
          line, [](char c) { return isSpace(c) || c == '<' || c == '"' || c == '{' || c == '='; }) -
      line.begin());
  const bool endsWord = end == line.size() || isSpace(line[end]);
  if (end > 1 && line[end - 1] == ':' && endsWord) {
    auto parts = splitAt(line, end - 1, end);
    const bool isAddressInBrackets =
        line[0] == '[' && parts.label.ends_with(']') && std::ranges::count(parts.label, ':') > 1;
    if (isAddressInBrackets) parts.label = parts.label.substr(1, parts.label.size() - 2);
    return parts;
  }
  if (end > 0 && line.substr(end).starts_with('\t')) return splitAt(line, end, end + 1);
  if (line.starts_with('[')) return splitBracketedLabel(line);
  if (const auto colon = line.find(':');
      colon != std::string_view::npos && isSlurmTask(line.substr(0, colon)))
    return splitAt(line, colon, colon + 1);
  // Whatever else stands before a tag or an inventory must be a label too.
  end = line.find_first_of("<{");
  if (end == 0 || end == std::string_view::npos ||
      !(startsWithTopologyTag(line.substr(end)) || line.substr(end).starts_with(kStoredNodeStart)) ||
      trimmed(line.substr(0, end)).empty())
    return std::nullopt;
  const auto label = line.substr(0, end);
  return LabelledLine{label.substr(0, label.find_last_not_of(" :|") + 1), line.substr(end)};
}

bool isSlurmTask(std::string_view label) {
  // The parts of a heterogeneous job are numbered before their tasks: `P0 3`.
  const auto space = label.find(' ');
  if (label.starts_with('P') && space != std::string_view::npos)
    return isNumber(label.substr(1, space - 1)) && isNumber(withoutIndent(label.substr(space)));
  return isNumber(label);
}

bool isHostName(std::string_view label) {
  return !label.empty() && !isSlurmTask(label) && !label.ends_with(']') &&
         label.find_first_of(" |>/") == std::string_view::npos;
}

bool isHostRange(std::string_view label) {
  const auto isOfRange = [](char c) { return isOfHostName(c) || contains("[],", {&c, 1}); };
  return !label.starts_with('[') && label.find_first_of("[,") != std::string_view::npos &&
         std::ranges::all_of(label, isOfRange);
}

std::string_view withoutCount(std::string_view hosts) {
  const auto count = hosts.find(" (");
  return count != std::string_view::npos && hosts.ends_with(')') ? hosts.substr(0, count) : hosts;
}

bool isProgramName(std::string_view label) {
  constexpr auto kPrograms = std::to_array<std::string_view>(
      {"bash", "-bash",  "sh",     "zsh",     "csh",    "ssh",    "sshd",   "sudo",
       "perl", "mpirun", "salloc", "warning", "error",  "note",   "notice", "stdin",
       "stty", "tput",   "mesg",   "lmod",    "debug1", "debug2", "debug3"});
  return std::ranges::count(kPrograms, lowerCase(label)) > 0 || label.starts_with("slurmstepd") ||
         label.starts_with('/') || label.ends_with("_identification") || label.starts_with("mux_") ||
         label.starts_with("client_loop");
}

bool startsWithTopologyTag(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("<!--") || text.starts_with("<?xml")) return true;
  if (!text.starts_with('<')) return false;
  text.remove_prefix(text.starts_with("</") ? 2 : 1);
  const auto name = text.substr(0, text.find_first_of(" \t/>"));
  return !name.empty() && tagNamed(name, Tag::Unknown) != Tag::Unknown;
}

std::string withoutColour(std::string_view line) {
  std::string plain;
  for (auto escape = line.find("\x1b["); escape != std::string_view::npos; escape = line.find("\x1b[")) {
    plain += line.substr(0, escape);
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;?", escape + 2), line.size() - 1) + 1);
  }
  return plain.append(line);
}

}  // namespace topo
