#pragma once

#include <memory>
#include <optional>
#include <pugixml.hpp>
#include <string_view>
#include <vector>

#include "topo/base/source_text.hpp"
#include "topo/xml/schema.hpp"

namespace topo {

/// An editable topology or graph file: the DOM, and the text that it was read from, if any.
class Document {
 public:
  /// An empty `<system>`.
  explicit Document(std::string name = {});
  Document(SourceText source, std::unique_ptr<pugi::xml_document> dom)
      : source_(std::move(source)), dom_(std::move(dom)) {}

  Document clone() const;
  const pugi::xml_document& dom() const { return *dom_; }
  pugi::xml_node root() const { return dom_->document_element(); }
  const SourceText& source() const { return source_; }

 private:
  SourceText source_;
  std::unique_ptr<pugi::xml_document> dom_;
};

/// Where a node stands in the text that it was read from.
std::size_t offsetOf(pugi::xml_node node);
Tag tagOf(pugi::xml_node node);
pugi::xml_node childOf(pugi::xml_node parent, Tag tag);
pugi::xml_node append(pugi::xml_node parent, Tag tag);
/// The first child with that tag, made if there is none.
pugi::xml_node findOrAppend(pugi::xml_node parent, Tag tag);
/// Every element with that tag below `top`, in document order.
std::vector<pugi::xml_node> descendants(pugi::xml_node top, Tag tag);
void removeElement(pugi::xml_node node);

std::optional<std::string_view> get(pugi::xml_node node, Key key);
void set(pugi::xml_node node, Key key, std::string_view value);
/// Sets the attribute unless the element has it, as the libraries' detection does.
void fill(pugi::xml_node node, Key key, std::string_view value);
void fill(pugi::xml_node node, Key key, std::optional<std::int64_t> value);
void unset(pugi::xml_node node, Key key);

}  // namespace topo
