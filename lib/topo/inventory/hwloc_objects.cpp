#include "topo/inventory/hwloc_objects.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

void collectObjects(pugi::xml_node parent, std::string_view type, std::vector<pugi::xml_node>& found) {
  for (const auto object : parent.children("object")) {
    if (hasType(object, type)) found.push_back(object);
    collectObjects(object, type, found);
  }
}

}  // namespace

std::string_view textOf(pugi::xml_node object, const char* attribute) {
  return object.attribute(attribute).value();
}

std::vector<pugi::xml_node> objectsBelow(pugi::xml_node top, std::string_view type) {
  std::vector<pugi::xml_node> found;
  collectObjects(top, type, found);
  return found;
}

std::string_view infoOf(pugi::xml_node object, std::string_view name) {
  for (const auto info : object.children("info")) {
    if (textOf(info, "name") == name) return textOf(info, "value");
  }
  return "";
}

std::optional<CpuSet> setOf(pugi::xml_node object, const char* attribute) {
  const auto text = textOf(object, attribute);
  if (text.empty()) return std::nullopt;
  // Each word has its own 0x, and an empty one is zero.
  std::string mask;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(',', start), text.size());
    const auto word = text.substr(start, end - start);
    mask += mask.empty() ? "" : ",";
    mask += word.empty() ? "0" : word.substr(word.starts_with("0x") ? 2 : 0);
    start = end + 1;
  }
  return CpuSet::fromMask(mask);
}

std::string placeOf(pugi::xml_node element, const Document& file) {
  return file.source().place(offsetOf(element));
}

}  // namespace topo
