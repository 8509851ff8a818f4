#include "topo/render/report/fault_scene.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// The end if there is none.
auto boxAt(Scene& scene, std::optional<BusId> id) {
  return std::ranges::find_if(scene.boxes, [&](const Scene::Box& box) {
    return id && box.device != nullptr && box.device->id == id;
  });
}

void markFault(Scene::Box& box, std::string_view words) {
  box.lines.emplace_back(printable(words) + " !", Scene::Line::Mark::Fault);
  box.hasFault = true;
}

/// Copies a box of the whole picture with all that is behind it, below the nearest box that is still there.
void addLostBranch(Scene& scene, const Scene& whole, std::size_t lost,
                   std::optional<std::size_t> parent = {}) {
  const auto& box = whole.boxes[lost];
  std::size_t above = lost;
  while (!parent && whole.boxes[above].parent) {
    above = *whole.boxes[above].parent;
    const auto* device = whole.boxes[above].device;
    const auto found = std::ranges::find_if(scene.boxes, [&](const Scene::Box& own) {
      return device != nullptr ? own.device != nullptr && own.device->id == device->id
                               : own.lines.front().text == whole.boxes[above].lines.front().text;
    });
    if (found != scene.boxes.end()) parent = found - scene.boxes.begin();
  }
  const auto index = scene.boxes.size();
  scene.boxes.push_back({.shape = Scene::Shape::Other,
                         .lines = {box.lines.front(), box.device->address},
                         .parent = parent.value_or(0),
                         .device = box.device});
  markFault(scene.boxes.back(), "missing");
  for (std::size_t child = lost + 1; child < whole.boxes.size(); ++child) {
    const auto& each = whole.boxes[child];
    if (each.parent == lost && boxAt(scene, each.device->id) == scene.boxes.end())
      addLostBranch(scene, whole, child, index);
  }
}

}  // namespace

std::optional<Scene> sceneWithFaults(const Inventory& host, const std::vector<const Finding*>& findings,
                                     const Inventory& best) {
  auto scene = sceneOf(host);
  auto whole = sceneOf(best);
  for (const auto* finding : findings) {
    if (const auto box = boxAt(scene, finding->device); box != scene.boxes.end()) {
      if (!box->hasFault && !box->isLinkSlow) markFault(*box, infoOf(finding->rule).name);
    } else if (const auto lost = boxAt(whole, finding->device); lost != whole.boxes.end()) {
      addLostBranch(scene, whole, static_cast<std::size_t>(lost - whole.boxes.begin()));
    }
  }
  const bool showsFault =
      std::ranges::any_of(scene.boxes, [](const Scene::Box& box) { return box.hasFault || box.isLinkSlow; });
  return showsFault ? std::optional(std::move(scene)) : std::nullopt;
}

}  // namespace topo
