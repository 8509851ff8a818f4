#include "topo/xml/document.hpp"
#include <algorithm>

namespace topo {
namespace {

void collectDescendants(pugi::xml_node parent, std::string_view name, std::vector<pugi::xml_node>& found) {
  for (const auto child : parent.children()) {
    if (child.name() == name) found.push_back(child);
    collectDescendants(child, name, found);
  }
}

}  // namespace

Document::Document(std::string name)
    : source_(std::move(name), {}), dom_(std::make_unique<pugi::xml_document>()) {
  append(dom_->root(), Tag::System);
}

Document Document::clone() const {
  auto copy = std::make_unique<pugi::xml_document>();
  copy->reset(*dom_);
  return {source_, std::move(copy)};
}

std::size_t offsetOf(pugi::xml_node node) {
  return static_cast<std::size_t>(std::max<std::ptrdiff_t>(node.offset_debug(), 0));
}

Tag tagOf(pugi::xml_node node) {
  return tagNamed(node.name(), tagNamed(node.parent().name()));
}

pugi::xml_node childOf(pugi::xml_node parent, Tag tag) {
  return parent.child(nameOf(tag).data());
}

pugi::xml_node append(pugi::xml_node parent, Tag tag) {
  return parent.append_child(nameOf(tag).data());
}

pugi::xml_node findOrAppend(pugi::xml_node parent, Tag tag) {
  const auto child = childOf(parent, tag);
  return child ? child : append(parent, tag);
}

std::vector<pugi::xml_node> descendants(pugi::xml_node top, Tag tag) {
  std::vector<pugi::xml_node> found;
  collectDescendants(top, nameOf(tag), found);
  return found;
}

void removeElement(pugi::xml_node node) {
  node.parent().remove_child(node);
}

std::optional<std::string_view> get(pugi::xml_node node, Key key) {
  const auto attribute = node.attribute(nameOf(key).data());
  return attribute ? std::optional<std::string_view>(attribute.value()) : std::nullopt;
}

void set(pugi::xml_node node, Key key, std::string_view value) {
  auto attribute = node.attribute(nameOf(key).data());
  if (!attribute) attribute = node.append_attribute(nameOf(key).data());
  attribute.set_value(std::string(value).c_str());
}

void fill(pugi::xml_node node, Key key, std::string_view value) {
  if (!get(node, key)) set(node, key, value);
}

void fill(pugi::xml_node node, Key key, std::optional<std::int64_t> value) {
  if (value) fill(node, key, std::to_string(*value));
}

void unset(pugi::xml_node node, Key key) {
  node.remove_attribute(nameOf(key).data());
}

}  // namespace topo
