#include "topo/render/difference_json.hpp"

#include "topo/diff/wording.hpp"

namespace topo {
namespace {

struct ComparedAsJson {
  template <class Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
  Json operator()(std::monostate /*absent*/) const { return nullptr; }
  Json operator()(const PcieLink& link) const {
    return {{"generation", orNull(link.generation)}, {"lanes", orNull(link.lanes)}};
  }
  Json operator()(const CpuSet& cpus) const { return cpus.empty() ? "" : cpus.list(); }
  Json operator()(const CpuModel& cpu) const {
    return {{"arch", orNull(cpu.arch)},
            {"vendor", orNull(cpu.vendor)},
            {"family", orNull(cpu.family)},
            {"model", orNull(cpu.model)}};
  }
  Json operator()(const Parts& parts) const {
    auto ids = Json::array();
    for (const auto& part : parts) ids.push_back(part.id);
    return ids;
  }
  Json operator()(const Place& place) const {
    auto out = Json::object();
    if (place.address) out["busid"] = *place.address;
    if (place.under) out["parent"] = place.under->kind == Part::Kind::Device ? Json(place.under->id) : Json();
    if (place.numaNode) out["numa"] = *place.numaNode >= 0 ? Json(*place.numaNode) : Json();
    return out;
  }
  Json operator()(const LinkCounts& links) const {
    auto out = Json::object();
    for (const auto& [end, count] : links.byFarEnd) out[end.id] = count;
    return out;
  }
};

}  // namespace

Json jsonOf(const Difference& difference) {
  Json out{{"kind", nameOf(difference.kind)}, {"subject", difference.subject.id}};
  if (difference.device) out["device"] = difference.device->str();
  out["host"] = difference.subject.host;
  out["before"] = std::visit(ComparedAsJson{}, difference.before);
  out["after"] = std::visit(ComparedAsJson{}, difference.after);
  if (!difference.alike.empty()) out["alike"] = ComparedAsJson{}(difference.alike);
  out["message"] = messageOf(difference);
  out["consequences"] = consequencesOf(difference);
  return out;
}

}  // namespace topo
