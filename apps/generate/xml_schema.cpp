#include <fmt/format.h>

#include <array>

#include "generators.hpp"
#include "topo/xml/schema.hpp"

namespace topo {
namespace {

struct ValueShape {
  std::string_view name;
  std::string_view pattern;
};

/// In the order of `ValueType`. An empty value is how the libraries write what they do not know.
constexpr auto kShapes = std::to_array<ValueShape>({
    {"text", ".*"},
    {"integer", "(-?[0-9]+|0x[0-9a-fA-F]+)?"},
    {"hex", "(0x)?[0-9a-fA-F]+"},
    {"float", R"([0-9]+(\.[0-9]*)?([eE][+\-]?[0-9]+)?)"},
    {"busid", R"([0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-9a-f]|f+:f+:f+)"},
    {"mask", "([0-9a-fA-F]{1,8}(,[0-9a-fA-F]{1,8})*)?"},
    {"class", "0x[0-9a-fA-F]{2,6}"},
    {"speed", R"((Unknown.*|(2\.5|5|8|16|32) GT/s.*|(5|8|16|32|64)\.0 GT/s PCIe)?)"},
    {"path", "LOC|NVL|NVB|PIX|PXB|P2C|PXN|PHB|SYS"},
});
static_assert(kShapes.size() == static_cast<std::size_t>(ValueType::PathType) + 1);

std::string typeNameOf(const ElementRule& rule) {
  return fmt::format("{}{}-element", rule.fitsIn(Tag::Channel) ? "channel-" : "", rule.name);
}

std::string elementType(const ElementRule& rule) {
  std::string children;
  for (const auto& child : schema()) {
    if (child.fitsIn(rule.tag))
      children += fmt::format("      <xs:element name=\"{}\" type=\"{}\"/>\n", child.name, typeNameOf(child));
  }
  auto out = fmt::format("  <xs:complexType name=\"{}\">\n", typeNameOf(rule));
  if (!children.empty())
    out += fmt::format("    <xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">\n{}    </xs:choice>\n",
                       children);
  for (const auto& attribute : rule.attributes) {
    const bool required =
        attribute.presence == Presence::Required && attribute.atRunTime == AtRunTime::Untouched;
    out += fmt::format("    <xs:attribute name=\"{}\" type=\"{}\"{}/>\n", nameOf(attribute.key),
                       kShapes.at(static_cast<std::size_t>(attribute.type)).name,
                       required ? " use=\"required\"" : "");
  }
  return out + "  </xs:complexType>\n";
}

}  // namespace

std::string xmlSchema() {
  std::string out =
      "<!-- Made by share/dev/regenerate. For editors: a file can fit this and still be rejected; use `topo "
      "validate`. -->\n"
      "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">\n";
  for (const auto& rule : schema()) {
    if (rule.parents.empty())
      out += fmt::format("  <xs:element name=\"{}\" type=\"{}\"/>\n", rule.name, typeNameOf(rule));
  }
  for (const auto& rule : schema()) out += elementType(rule);
  for (const auto& shape : kShapes) {
    out += fmt::format(
        "  <xs:simpleType name=\"{}\">\n    <xs:restriction base=\"xs:string\">\n      <xs:pattern "
        "value=\"{}\"/>\n    </xs:restriction>\n  </xs:simpleType>\n",
        shape.name, shape.pattern);
  }
  return out + "</xs:schema>\n";
}

}  // namespace topo
