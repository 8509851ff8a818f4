#include "topo/render/document_json.hpp"

#include "topo/base/json.hpp"

namespace topo {
namespace {

Json jsonOfNode(pugi::xml_node node) {
  if (node.type() == pugi::node_comment) return {{"comment", node.value()}};
  // Appended directly: names are unique, and the map's own insertion would search them all each time.
  Json::object_t attributes;
  for (const auto attribute : node.attributes()) attributes.emplace_back(attribute.name(), attribute.value());
  auto children = Json::array();
  for (const auto child : node.children()) children.push_back(jsonOfNode(child));
  return {{"element", node.name()}, {"attributes", std::move(attributes)}, {"children", std::move(children)}};
}

}  // namespace

std::string renderDocumentJson(const Document& document) {
  auto comments = Json::array();
  for (const auto node : document.dom().children()) {
    if (node.type() == pugi::node_comment) comments.push_back(node.value());
  }
  return jsonText({{"schema", kJsonSchema},
                   {"comments", std::move(comments)},
                   {"root", jsonOfNode(document.root())}}) +
         '\n';
}

}  // namespace topo
