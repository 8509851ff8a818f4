#include "topo/xml/reader.hpp"

#include <algorithm>
#include <bitset>
#include <set>

#include "topo/base/bus_id.hpp"
#include "topo/base/lookalikes.hpp"
#include "topo/base/text.hpp"
#include "topo/xml/limits.hpp"

namespace topo {
namespace {

// As a fragment, so that text outside the root is kept.
constexpr unsigned kParseOptions =
    pugi::parse_default | pugi::parse_comments | pugi::parse_pi | pugi::parse_doctype | pugi::parse_fragment;

/// Refuses, before a DOM is built for it, a large input with more markup than the limits allow.
void refuseExcessMarkup(const std::string& name, std::string_view bytes) {
  if (bytes.size() <= kMostParts) return;
  std::size_t marks = 0;
  for (const char c : bytes) marks += c == '<' || c == '=' ? 1 : 0;
  if (marks > kMostParts + 2 * kMostElements) {
    throw Error("{}: past the limits of 100,000 elements and 1,000,000 attributes and comments", name);
  }
}

[[noreturn]] void refuseBrokenMarkup(const SourceText& source, const pugi::xml_parse_result& result) {
  const auto text = source.text();
  const auto offset = std::min(static_cast<std::size_t>(result.offset), text.size());
  const auto last = text.find_last_not_of(kWhitespace);
  if (offset >= last || text.find('>', offset) == std::string_view::npos) {
    throw Error("{}: the file ends before its elements are closed; it may have been cut short",
                source.place(last));
  }
  const auto lookalike = lookalikeIn(source.at(source.lineAround(offset)));
  throw Error("{}: not well-formed XML: {}{}", source.place(offset), lowerCase(result.description()),
              lookalike ? fmt::format("; this line holds {}", *lookalike) : "");
}

/// Holds a parsed DOM to the limits and brings it into the form that the writer can spell.
class Normaliser {
 public:
  /// Text between tags is stray in a topology, and data in hwloc's XML.
  enum class Text : std::uint8_t { IsStray, IsData };

  explicit Normaliser(const SourceText& source, Text text = Text::IsStray)
      : source_(source), text_(text), budget_(source) {}

  void visit(pugi::xml_node parent, std::size_t level) {
    for (auto node = parent.first_child(); node;) {
      const auto next = node.next_sibling();
      if (node.type() == pugi::node_element) {
        budget_.addElement(offsetOf(node), level);
        visitAttributes(node);
        visit(node, level + 1);
      } else {
        budget_.addPart(offsetOf(node));
        const bool isData = text_ == Text::IsData && node.type() == pugi::node_pcdata;
        if (node.type() != pugi::node_comment && !isData) turnIntoComment(node);
      }
      node = next;
    }
  }

  void report(Remarks& remarks) const {
    if (strays_ == 0) return;
    remarks.push_back(
        fmt::format("{}: text that the libraries reject became a comment{}", source_.place(firstStray_),
                    strays_ > 1 ? fmt::format(", here and in {}", counted(strays_ - 1, "more place")) : ""));
  }

 private:
  /// pugixml takes any byte past ASCII for a letter. In UTF-8, these two start the signs and spaces that
  /// editors put in.
  void requireName(std::string_view name, std::size_t offset) const {
    if (std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; })) return;
    if (printable(name) == name && name.find_first_of("\xc2\xe2") == std::string_view::npos) return;
    throw Error("{}: not well-formed XML: the name \"{}\" holds {}", source_.place(offset),
                name.substr(0, 64), lookalikeIn(name).value_or("a character that is no letter"));
  }

  void visitAttributes(pugi::xml_node node) {
    std::bitset<static_cast<std::size_t>(Key::Unknown)> known;
    std::set<std::string_view> unknown;
    const auto offset = offsetOf(node);
    requireName(node.name(), offset);
    for (auto attribute : node.attributes()) {
      budget_.addPart(offset);
      const auto key = keyNamed(attribute.name());
      const auto bit = static_cast<std::size_t>(key);
      if (key == Key::Unknown ? !unknown.insert(attribute.name()).second : known[bit]) {
        throw Error("{}: not well-formed XML: <{}> has the attribute {} twice", source_.place(offset),
                    node.name(), attribute.name());
      }
      if (key == Key::Unknown) {
        requireName(attribute.name(), offset);
      } else {
        known.set(bit);
      }
      if ((key == Key::BusId || key == Key::Target) && !isCanonicalBusId(attribute.value())) {
        if (const auto id = BusId::parse(attribute.value())) attribute.set_value(id->str().c_str());
      }
    }
  }

  void turnIntoComment(pugi::xml_node node) {
    // Neither pugixml nor the libraries expand them, so the document would not mean what it seems to.
    if (node.type() == pugi::node_doctype && contains(node.value(), "<!ENTITY")) {
      throw Error("{}: the DOCTYPE declares entities, which are not supported",
                  source_.place(offsetOf(node)));
    }
    const std::string_view kind = node.type() == pugi::node_doctype ? "DOCTYPE" : node.name();
    const auto content = fmt::format("{} {}", kind, node.value());
    if (strays_++ == 0) {
      firstStray_ =
          std::min(source_.text().find_first_not_of(kWhitespace, offsetOf(node)), source_.text().size());
    }
    node.parent()
        .insert_child_before(pugi::node_comment, node)
        .set_value(fmt::format(" {} ", trimmed(content)).c_str());
    node.parent().remove_child(node);
  }

  const SourceText& source_;
  Text text_;
  DocumentBudget budget_;
  std::size_t strays_ = 0;
  std::size_t firstStray_ = 0;
};

void requireOneSystem(const SourceText& source, const pugi::xml_document& dom) {
  const auto root = dom.document_element();
  if (!root) {
    throw Error("{}: {}", source.place(0),
                dom.first_child() ? "not a topology: it has no <system> element" : "the file is empty");
  }
  if (tagOf(root) == Tag::Graphs) {
    throw Error("{}: this is a graph file, not a topology; read it with `topo graph-load`",
                source.place(offsetOf(root)));
  }
  if (tagOf(root) != Tag::System) {
    throw Error("{}: not a topology: the root element is <{}>, not <system>", source.place(offsetOf(root)),
                root.name());
  }
  for (auto node = root.next_sibling(); node; node = node.next_sibling()) {
    if (node.type() != pugi::node_element) continue;
    throw Error("{}: not well-formed XML: a second root element, <{}>", source.place(offsetOf(node)),
                node.name());
  }
}

/// NCCL keeps an extra space in a tag as an attribute without a name, and dumps that as `=""`. This makes
/// spaces of them again, so that all else stays where it is. It returns whether there were any.
bool blankNamelessAttributes(std::string& bytes) {
  constexpr std::string_view kNameless = " =\"\"";
  bool hadAny = false;
  for (auto at = bytes.find(kNameless); at != std::string::npos; at = bytes.find(kNameless, at + 1)) {
    // In `a="1" b =""` it is b's value. A nameless one follows a value, or the name of the tag.
    const auto wordEnd = bytes.find_last_not_of(' ', at);
    const auto wordStart =
        wordEnd == std::string::npos ? wordEnd : bytes.find_last_of(" \t\r\n<\"'", wordEnd);
    if (wordStart == std::string::npos || (wordStart != wordEnd && bytes[wordStart] != '<')) continue;
    bytes.replace(at, kNameless.size(), kNameless.size(), ' ');
    hadAny = true;
  }
  return hadAny;
}

Document parseXml(std::string name, std::string bytes) {
  refuseExcessMarkup(name, bytes);
  auto dom = std::make_unique<pugi::xml_document>();
  auto result = dom->load_buffer(bytes.data(), bytes.size(), kParseOptions, pugi::encoding_utf8);
  if (!result && blankNamelessAttributes(bytes))
    result = dom->load_buffer(bytes.data(), bytes.size(), kParseOptions, pugi::encoding_utf8);
  SourceText source(std::move(name), std::move(bytes));
  if (const auto zero = source.text().find('\0'); zero != std::string_view::npos) {
    throw Error("{}: binary data, not XML", source.place(zero));
  }
  if (!result) refuseBrokenMarkup(source, result);
  return {std::move(source), std::move(dom)};
}

Document asTopology(Document document, Remarks& remarks) {
  requireOneSystem(document.source(), document.dom());
  Normaliser normaliser(document.source());
  normaliser.visit(document.dom().root(), 1);
  normaliser.report(remarks);
  return document;
}

}  // namespace

bool isHwloc(const Document& document) {
  return std::string_view(document.root().name()) == "topology";
}

Document parseNodeXml(std::string name, std::string bytes, Remarks& remarks) {
  auto document = parseXml(std::move(name), std::move(bytes));
  if (!isHwloc(document)) return asTopology(std::move(document), remarks);
  Normaliser(document.source(), Normaliser::Text::IsData).visit(document.dom().root(), 1);
  return document;
}

}  // namespace topo
