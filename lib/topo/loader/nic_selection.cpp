#include "topo/loader/nic_selection.hpp"

#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {

namespace {

NicSelection::Entry entryOfName(std::string_view text) {
  const auto colon = std::min(text.find(':'), text.size());
  const auto numbers = text.substr(std::min(colon + 1, text.size()));
  return {std::string(text), std::string(text.substr(0, colon)),
          parseInteger<std::uint16_t>(numbers.substr(0, numbers.find(':'))), std::nullopt};
}

bool isWellFormed(const NicSelection::Entry& entry) {
  const auto numbers = std::string_view(entry.text).substr(entry.name.size());
  const auto isNumber = [](std::string_view text) { return parseInteger<std::uint16_t>(text).has_value(); };
  return !entry.name.empty() && std::ranges::count(numbers, ':') <= 3 &&
         std::ranges::all_of(split(numbers, ":"), isNumber);
}

}  // namespace

NicSelection::NicSelection(std::string_view list, Reader reader) : excludes_(list.starts_with('^')) {
  list.remove_prefix(excludes_ ? 1 : 0);
  exact_ = list.starts_with('=');
  list.remove_prefix(exact_ ? 1 : 0);
  if (reader == Reader::Library) {
    for (const auto text : split(list, ",")) entries_.push_back(entryOfName(text));
    return;
  }
  for (const auto text : split(list, ", ")) {
    const auto id = BusId::parseTyped(text);
    entries_.push_back(id ? Entry{std::string(text), "", std::nullopt, id} : entryOfName(text));
    if (!id && !isWellFormed(entries_.back()))
      throw BadValue(text, "--nics: \"{}\" is not a name, a name:port:rail:plane or a bus id", text);
  }
  if (entries_.empty()) throw Error("--nics: the list is empty");
}

bool NicSelection::matches(const Entry& entry, const Candidate& candidate) const {
  if (entry.id) return entry.id == candidate.address;
  const bool named =
      exact_ || entry.isExact ? candidate.name == entry.name : candidate.name.starts_with(entry.name);
  return named && (!entry.port || !candidate.port || entry.port == candidate.port);
}

bool NicSelection::keeps(const Candidate& candidate) const {
  return excludes_ != std::any_of(entries_.begin(), entries_.end(),
                                  [&](const auto& entry) { return matches(entry, candidate); });
}

}  // namespace topo
