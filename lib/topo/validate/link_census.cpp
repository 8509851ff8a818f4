#include "topo/validate/link_census.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "topo/loader/reading.hpp"

namespace topo {
namespace {

bool hasMixedWidths(const Element& accelerator) {
  const auto links = accelerator.descendants();
  return std::any_of(links.begin(), links.end(), [&](const auto& link) {
    return link.text(Key::Count) != links.front().text(Key::Count);
  });
}

}  // namespace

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
    byModel[{each->parent->text(Key::Device), each->text(Key::Sm),
             each->text(each->tag == Tag::Npu ? Key::Soc : Key::Gcn)}]
        .push_back({each, linkTotal(*each), 0});
  }
  std::vector<LinkShortfall> shortfalls;
  for (auto& [model, peers] : byModel) {
    std::stable_sort(peers.begin(), peers.end(),
                     [](const auto& a, const auto& b) { return a.links < b.links; });
    const auto& median = peers[peers.size() / 2];
    const auto usual = median.links;
    // One failed link costs both of its ends, which in a node of four is half of them. But half the dies of
    // an MI250X node have fewer by design; those nodes are known by their links of mixed widths.
    if (peers[(peers.size() - 1) / 2].links != usual && hasMixedWidths(*median.accelerator)) continue;
    for (const auto& peer : peers) {
      if (peer.links < usual) shortfalls.push_back({peer.accelerator, peer.links, usual});
    }
  }
  return shortfalls;
}

}  // namespace topo
