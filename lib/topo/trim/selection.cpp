#include "topo/trim/selection.hpp"

#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {

GpuSelection::GpuSelection(std::string_view list) {
  for (const auto text : split(list, ", ")) {
    auto& entry = entries_.emplace_back(Entry{std::string(text), BusId::parseTyped(text)});
    if (entry.id) continue;
    const auto dash = text.find('-');
    const auto first = parseInteger(text.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parseInteger(text.substr(dash + 1));
    if (!first || !last || *first > *last)
      throw Error("--gpus: \"{}\" is not a number, a range or a bus id", text);
    entry.first = *first;
    entry.last = *last;
  }
  if (entries_.empty()) throw Error("--gpus: the list is empty");
}

bool GpuSelection::Entry::matches(std::optional<std::int64_t> number, std::optional<BusId> address) const {
  return id ? id == address : number >= first && number <= last;
}

bool GpuSelection::keeps(std::optional<std::int64_t> number, std::optional<BusId> address) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const auto& entry) { return entry.matches(number, address); });
}

NicSelection::NicSelection(std::string_view list) : excludes_(list.starts_with('^')) {
  list.remove_prefix(excludes_ ? 1 : 0);
  exact_ = list.starts_with('=');
  list.remove_prefix(exact_ ? 1 : 0);
  for (const auto text : split(list, ", ")) {
    auto& entry = entries_.emplace_back(Entry{std::string(text), "", std::nullopt, BusId::parseTyped(text)});
    if (entry.id) continue;
    const auto colon = text.find(':');
    entry.name = text.substr(0, colon);
    if (colon != std::string_view::npos) entry.port = parseInteger<std::uint16_t>(text.substr(colon + 1));
    if (entry.name.empty() || (colon != std::string_view::npos && !entry.port)) {
      throw Error("--nics: \"{}\" is not a name, a name:port or a bus id", text);
    }
  }
  if (entries_.empty()) throw Error("--nics: the list is empty");
}

bool NicSelection::matches(const Entry& entry, const Candidate& candidate) const {
  if (entry.id) return entry.id == candidate.address;
  const bool named = exact_ ? candidate.name == entry.name : candidate.name.starts_with(entry.name);
  return named && (!entry.port || !candidate.port || entry.port == candidate.port);
}

bool NicSelection::keeps(const Candidate& candidate) const {
  return excludes_ != std::any_of(entries_.begin(), entries_.end(),
                                  [&](const auto& entry) { return matches(entry, candidate); });
}

}  // namespace topo
