#include "topo/trim/selection.hpp"

#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// `3`, or `GPU3` as the views have it.
std::optional<int> numberOfGpu(std::string_view text) {
  return parseInteger(text.substr(lowerCase(text).starts_with("gpu") ? 3 : 0));
}

}  // namespace

GpuSelection::GpuSelection(std::string_view list) {
  for (const auto text : split(list, ", ")) {
    auto& entry = entries_.emplace_back(Entry{std::string(text), BusId::parseTyped(text)});
    if (entry.id) continue;
    const auto dash = text.find('-');
    const auto first = numberOfGpu(text.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : numberOfGpu(text.substr(dash + 1));
    if (!first || !last || *first > *last)
      throw BadValue(text, "--gpus: \"{}\" is not a number, a range or a bus id", text);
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

}  // namespace topo
