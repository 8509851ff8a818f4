#include "topo/validate/npus.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/detect/ascend_soc.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

void checkCores(const Element& npu, Findings& findings) {
  // Simulated counts are the simulated SoC's, and may come from a platform file newer than the table.
  if (npu.has(Key::Simulated)) return;
  const auto known = knownCores(npu.text(Key::Soc));
  const auto fits = [&](Key key, std::int64_t count) { return !npu.has(key) || numberOf(npu, key) == count; };
  if (known.empty() || std::any_of(known.begin(), known.end(), [&](const auto& cores) {
        return fits(Key::AiCores, cores.ai) && fits(Key::VectorCores, cores.vector);
      }))
    return;
  const auto stated = [&](Key key) { return npu.has(key) ? npu.text(key) : "unknown"; };
  findings.add(Rule::NpuCores,
               npu.spanOf(fits(Key::AiCores, known.front().ai) ? Key::VectorCores : Key::AiCores),
               "{} has {} AI and {} vector cores, but an {} has {} and {}", describe(*npu.parent),
               stated(Key::AiCores), stated(Key::VectorCores), npu.text(Key::Soc), known.front().ai,
               known.front().vector);
}

/// By SoC, and then by PCI device id, which tells at least the family.
void checkOneModel(const std::vector<const Element*>& npus, Findings& findings) {
  for (const bool bySoc : {true, false}) {
    const auto modelOf = [&](const Element* npu) {
      return bySoc ? npu->text(Key::Soc) : npu->parent->text(Key::Device);
    };
    std::map<std::string_view, std::size_t> counts;
    for (const auto* npu : npus) ++counts[modelOf(npu)];
    counts.erase("");
    if (counts.size() < 2) continue;
    const auto usual = std::max_element(counts.begin(), counts.end(), [](const auto& a, const auto& b) {
                         return a.second < b.second;
                       })->first;
    for (const auto* npu : npus) {
      if (modelOf(npu).empty() || modelOf(npu) == usual) continue;
      findings.add(Rule::NpuMixed, npu->spanOf(Key::Soc),
                   "the chips are mixed: {} is {}, where others are {}", describe(*npu->parent), modelOf(npu),
                   usual);
    }
    return;
  }
}

void checkBothWays(const std::vector<const Element*>& npus, Findings& findings) {
  std::set<std::optional<BusId>> present;
  std::map<std::pair<std::optional<BusId>, std::optional<BusId>>, const Element*> links;
  for (const auto* npu : npus) {
    present.insert(busIdOf(*npu->parent));
    for (const auto& link : npu->children()) {
      if (link.tag == Tag::Hccs)
        links.try_emplace({busIdOf(*npu->parent), BusId::parse(link.text(Key::Target))}, &link);
    }
  }
  for (const auto& [ends, link] : links) {
    if (!ends.second || !present.contains(ends.second) || links.contains({ends.second, ends.first})) continue;
    findings
        .add(Rule::LinkOneWay, link->spanOf(Key::Target), "{} lists a link to {}, which lists none back",
             describe(*link->parent->parent), ends.second->str())
        .as(Severity::Error, Verdict::Loads);
  }
}

}  // namespace

void checkNpus(const Outline& outline, Findings& findings) {
  std::vector<const Element*> npus;
  for (const auto& element : outline.elements()) {
    if (element.tag == Tag::Npu && element.parent != nullptr && element.parent->is(Tag::Pci))
      npus.push_back(&element);
  }
  for (const auto* npu : npus) checkCores(*npu, findings);
  checkOneModel(npus, findings);
  checkBothWays(npus, findings);
}

}  // namespace topo
