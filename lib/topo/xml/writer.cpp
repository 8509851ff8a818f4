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

/// A comment's text without what XML forbids there: control characters, bytes that are not UTF-8, and two
/// hyphens in a row.
std::string spellComment(std::string_view original) {
  std::string text;
  for (const char c : original) {
    if (c == '-' && text.ends_with('-')) text += ' ';
    text += c == '\t' ? ' ' : c == '\r' ? '\n' : c;
  }
  if (text.ends_with('-')) text += ' ';
  std::string spelt;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find('\n', start), text.size());
    spelt.append(start > 0 ? "\n" : "").append(printable(std::string_view(text).substr(start, end - start)));
    start = end + 1;
  }
  return spelt;
}

void writeComment(std::string& out, std::string_view original) {
  const auto text = spellComment(original);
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
    return c >= ' ' && c <= '~' && c != '&' && c != '<' && c != '>' && c != '"';
  };
  if (std::all_of(text.begin(), text.end(), isPlain)) return void(out += text);
  while (!text.empty()) {
    const auto special = std::min(text.find_first_of("&<>\"\t\n\r"), text.size());
    // XML has no spelling at all for the other control characters, or for bytes that are not UTF-8.
    out += printable(text.substr(0, special));
    if (special == text.size()) return;
    switch (const char c = text[special]) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      default: out += fmt::format("&#{};", static_cast<int>(c));
    }
    text.remove_prefix(special + 1);
  }
}

}  // namespace topo
