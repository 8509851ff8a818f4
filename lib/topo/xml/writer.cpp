#include "topo/xml/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

void writeAttribute(std::string& out, pugi::xml_attribute attribute) {
  out += ' ';
  out += attribute.name();
  out += "=\"";
  appendXmlText(out, attribute.value());
  out += '"';
}

void writeComment(std::string& out, std::string text) {
  std::replace(text.begin(), text.end(), '\t', ' ');
  std::replace(text.begin(), text.end(), '\r', '\n');
  // The libraries read a comment's first word as a tag name, which must be short and hold no '='.
  const auto firstWord = std::string_view(text).substr(0, text.find_first_of(" \n"));
  const bool needsSpace = contains(firstWord, "=") || firstWord.size() > 200;
  out += fmt::format("<!--{}{}-->\n", needsSpace ? " " : "", text);
}

void writeNode(std::string& out, pugi::xml_node node, std::size_t indent) {
  out.append(indent, ' ');
  if (node.type() == pugi::node_comment) return writeComment(out, node.value());
  out += '<';
  out += node.name();
  const auto& rule = ruleFor(tagOf(node));
  for (const auto& known : rule.attributes) {
    if (const auto attribute = node.attribute(nameOf(known.key).data())) writeAttribute(out, attribute);
  }
  for (const auto attribute : node.attributes()) {
    if (rule.find(keyNamed(attribute.name())) == nullptr) writeAttribute(out, attribute);
  }
  if (!node.first_child()) {
    out += "/>\n";
    return;
  }
  out += ">\n";
  for (const auto child : node.children()) writeNode(out, child, indent + 2);
  out.append(indent, ' ');
  out.append("</").append(node.name()).append(">\n");
}

}  // namespace

std::string writeXml(const Document& document) {
  std::string out;
  for (const auto node : document.dom().children()) writeNode(out, node, 0);
  return out;
}

void appendXmlText(std::string& out, std::string_view text) {
  const auto isPlain = [](char c) {
    return static_cast<unsigned char>(c) >= ' ' && c != '&' && c != '<' && c != '>' && c != '"';
  };
  if (std::all_of(text.begin(), text.end(), isPlain)) return void(out += text);
  for (const char c : text) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\t':
      case '\n':
      case '\r': out += fmt::format("&#{};", static_cast<int>(c)); break;
      default:
        // XML has no spelling at all for the other control characters.
        if (static_cast<unsigned char>(c) < 0x20) {
          out += printable({&c, 1});
        } else {
          out += c;
        }
    }
  }
}

}  // namespace topo
