#include "topo/validate/link_census.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "topo/loader/reading.hpp"

namespace topo {

std::int64_t linkTotal(const Element& accelerator) {
  std::int64_t total = 0;
  for (const auto& link : accelerator.children()) {
    if (link.is(Tag::Nvlink) || link.is(Tag::Xgmi) || link.tag == Tag::Hccs)
      total += readInteger(link, Key::Count).value_or(1);
  }
  return total;
}

std::vector<LinkShortfall> findLinkShortfalls(const std::vector<const Element*>& accelerators) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::vector<LinkShortfall>>
      byModel;
  for (const auto* each : accelerators) {
    byModel[{each->parent->text(Key::Device), each->text(Key::Sm), each->text(Key::Gcn)}].push_back(
        {each, linkTotal(*each), 0});
  }
  std::vector<LinkShortfall> shortfalls;
  for (auto& [model, peers] : byModel) {
    std::stable_sort(peers.begin(), peers.end(),
                     [](const auto& a, const auto& b) { return a.links < b.links; });
    // The upper median: one failed link costs both of its ends, which in a node of four is half of them.
    const auto usual = peers[peers.size() / 2].links;
    for (const auto& peer : peers) {
      if (peer.links < usual) shortfalls.push_back({peer.accelerator, peer.links, usual});
    }
  }
  return shortfalls;
}

}  // namespace topo
