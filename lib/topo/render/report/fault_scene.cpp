#include "topo/render/report/fault_scene.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"

namespace topo {
namespace {

std::optional<std::size_t> findBox(const Scene& scene, const auto& fits) {
  const auto found = std::ranges::find_if(scene.boxes, fits);
  return found != scene.boxes.end() ? std::optional<std::size_t>(found - scene.boxes.begin()) : std::nullopt;
}

std::optional<std::size_t> boxAt(const Scene& scene, std::optional<BusId> id) {
  return findBox(scene, [&](const Scene::Box& box) { return box.device != nullptr && box.device->id == id; });
}

void markFault(Scene::Box& box, std::string_view words) {
  box.lines.emplace_back(std::string(words) + " !", Scene::Line::Mark::Fault);
  box.hasFault = true;
}

/// The index in `scene` of a box of the whole picture. If it is not there, it is added as missing, as is any
/// above it. A lost GPU has no number, since another has taken that.
std::size_t placeBox(Scene& scene, const Scene& whole, std::size_t index) {
  const auto& box = whole.boxes[index];
  const auto hasTitle = [&](const Scene::Box& own) {
    return own.lines.front().text == box.lines.front().text;
  };
  if (const auto own = box.device != nullptr ? boxAt(scene, box.device->id) : findBox(scene, hasTitle))
    return *own;
  Scene::Box lost{
      .shape = Scene::Shape::Other, .lines = {box.lines.front()}, .host = box.host, .device = box.device};
  if (box.device != nullptr)
    lost.lines = {std::string(nameOf(box.device->kind)), printable(box.device->address)};
  if (box.parent) lost.parent = placeBox(scene, whole, *box.parent);
  markFault(lost, "missing");
  scene.boxes.push_back(std::move(lost));
  return scene.boxes.size() - 1;
}

}  // namespace

std::optional<Scene> sceneWithFaults(const HostRow& host, const Inventory& node) {
  auto scene = sceneOf(node);
  const auto whole = sceneOf(host.design->best);
  for (const auto& device : host.faultyDevices()) {
    if (const auto own = boxAt(scene, device.id)) {
      auto& box = scene.boxes[*own];
      if (!box.hasFault && !box.isLinkSlow) markFault(box, infoOf(device.finding->rule).name);
    } else if (const auto lost = boxAt(whole, device.id)) {
      placeBox(scene, whole, *lost);
    }
  }
  const bool showsFault =
      std::ranges::any_of(scene.boxes, [](const Scene::Box& box) { return box.hasFault || box.isLinkSlow; });
  return showsFault ? std::optional(std::move(scene)) : std::nullopt;
}

}  // namespace topo
