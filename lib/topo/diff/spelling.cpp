#include "topo/diff/spelling.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include "topo/base/interface_name.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/xml/plain_values.hpp"

namespace topo {

Spelling::Spelling(std::string_view whole) {
  std::vector<std::string_view> cuts;
  const auto cutEach = [&](std::string_view marker) {
    const auto found = plainValuesAfter(whole, marker);
    cuts.insert(cuts.end(), found.begin(), found.end());
    return std::span(cuts).last(found.size());
  };
  const auto keepIfSeveral = [&](std::span<const std::string_view> found) {
    // Several hashes tell the hosts of one dump apart, so they stay.
    if (std::ranges::adjacent_find(found, std::not_equal_to()) != found.end())
      cuts.resize(cuts.size() - found.size());
  };
  static const auto kInventoryStart =
      fmt::format(R"({{"format":"{}","version":{},"name":")", kInventoryFormat, kInventoryVersion);
  const bool isJson = whole.starts_with('{');
  if (!isJson) {
    cutEach(" guid=\"");
    cutEach(" unique_id=\"");
    // Only a library's dump has hashes, and then on its first cpu.
    if (contains(whole.substr(0, whole.find("<pci")), " host_hash=")) keepIfSeveral(cutEach(" host_hash=\""));
    systemName = cuts.emplace_back(plainSystemName(whole));
  } else if (whole.starts_with(kInventoryStart)) {
    for (const auto* marker : {R"(unique_id":")", R"("clique":")"}) cutEach(marker);
    // A GUID that is no number makes an inventory unreadable, so it stays.
    for (auto& guid : cutEach(R"("guid":"0x)"))
      guid = parseInteger<std::uint64_t>(guid, 16) ? guid : guid.substr(0, 0);
    systemName = cuts.emplace_back(plainValueAtStart(whole.substr(kInventoryStart.size())));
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
