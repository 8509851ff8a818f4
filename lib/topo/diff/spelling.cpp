#include "topo/diff/spelling.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "topo/base/interface_name.hpp"
#include "topo/base/text.hpp"

namespace topo {

Spelling::Spelling(std::string_view whole) {
  std::vector<std::string_view> cuts;
  const auto cutAfter = [&](const char* start) {
    const auto* end = std::find_if(start, whole.end(), [](char c) {
      return c <= ' ' || c == '"' || c == '\'' || c == '<' || c == '>' || c == '&' || c == '\\';
    });
    return cuts.emplace_back(start, end != whole.end() && *end == '"' ? end : start);
  };
  const auto cutEach = [&](std::string_view marker) {
    const auto first = cuts.size();
    for (auto at = findIn(whole, marker); at != std::string_view::npos; at = findIn(whole, marker, at))
      cutAfter(whole.data() + (at += marker.size()));
    return std::span(cuts).subspan(first);
  };
  const auto keepIfSeveral = [&](std::span<const std::string_view> found) {
    // Several hashes tell the hosts of one dump apart, so they stay.
    if (std::ranges::adjacent_find(found, std::not_equal_to()) != found.end())
      cuts.resize(cuts.size() - found.size());
  };
  constexpr std::string_view kInventoryStart = R"({"format":"topo-inventory","version":1,"name":")";
  const bool isJson = whole.starts_with('{');
  if (!isJson) {
    cutEach(" guid=\"");
    cutEach(" unique_id=\"");
    // Only a library's dump has hashes, and then on its first cpu.
    if (contains(whole.substr(0, whole.find("<pci")), " host_hash=")) keepIfSeveral(cutEach(" host_hash=\""));
    const auto root = whole.substr(std::min(whole.find("<system"), whole.size()));
    if (const auto name = root.substr(0, root.find('>')).find(" name=\""); name != std::string_view::npos)
      systemName = cutAfter(root.data() + name + 7);
  } else if (whole.starts_with(kInventoryStart)) {
    for (const auto* marker : {R"(unique_id":")", R"("clique":")"}) cutEach(marker);
    // A GUID that is no number makes an inventory unreadable, so it stays.
    for (auto& guid : cutEach(R"("guid":"0x)"))
      guid = parseInteger<std::uint64_t>(guid, 16) ? guid : guid.substr(0, 0);
    systemName = cutAfter(whole.data() + kInventoryStart.size());
  }
  // The name of a management controller's interface is made from its address.
  for (auto& address : cutEach(isJson ? R"("name":"enx)" : " name=\"enx")) {
    if (address.data() - 3 == systemName.data() ||
        !isMadeFromAddress({address.data() - 3, address.size() + 3}))
      address = address.substr(0, 0);
  }
  std::erase_if(cuts, [](std::string_view cut) { return cut.empty(); });
  std::sort(cuts.begin(), cuts.end(), [](auto a, auto b) { return a.data() < b.data(); });
  text.reserve(whole.size());
  const char* done = whole.begin();
  for (const auto cut : cuts) text.append(std::exchange(done, cut.end()), cut.begin());
  text.append(done, whole.end());
}

std::string nameInRemains(std::string_view text) {
  const auto root = text.substr(std::min(text.find("<system"), text.size()));
  const auto pieces = split(root.substr(0, root.find('>')), "\"");
  const auto key =
      std::find_if(pieces.begin(), pieces.end(), [](auto piece) { return piece.ends_with(" name="); });
  return pieces.end() - key > 1 && contains(root, ">") ? std::string(key[1]) : "";
}

}  // namespace topo
