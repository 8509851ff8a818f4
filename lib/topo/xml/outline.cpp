#include "topo/xml/outline.hpp"
#include "topo/base/bus_id.hpp"
#include "topo/base/text.hpp"
#include "topo/xml/safe_spelling.hpp"

#include <algorithm>
#include <optional>

namespace topo {
namespace {

std::optional<std::uint64_t> plainNumberOf(std::string_view text) {
  constexpr std::size_t kLongest = 9;
  if (text.empty() || text.size() > kLongest) return std::nullopt;
  const bool isHex = text.size() > 2 && text.starts_with("0x");
  if (!isHex && text[0] == '0' && text.size() > 1) return std::nullopt;
  const unsigned base = isHex ? 16 : 10;
  std::uint64_t number = 0;
  for (const char c : text.substr(isHex ? 2 : 0)) {
    const auto digit = static_cast<unsigned>(hexDigit(c));
    if (digit >= base) return std::nullopt;
    number = number * base + digit;
  }
  return number;
}

void addToOutline(Outline::Builder& builder, pugi::xml_node node, Outline::Reading reading);

void addChildrenToOutline(Outline::Builder& builder, pugi::xml_node node, Outline::Reading reading) {
  for (const auto child : node.children()) {
    if (child.type() == pugi::node_element) addToOutline(builder, child, reading);
  }
}

void addToOutline(Outline::Builder& builder, pugi::xml_node node, Outline::Reading reading) {
  const bool isAsMeant = reading == Outline::Reading::AsMeant;
  if (isAsMeant && isSeenWrapper(node)) return addChildrenToOutline(builder, node, reading);
  const std::string_view name = node.name();
  const auto nameOffset = static_cast<std::size_t>(std::max<std::ptrdiff_t>(node.offset_debug(), 1));
  const auto span = Span::between(nameOffset - 1, nameOffset + name.size());
  auto& element = builder.open(name, span);
  const auto* parent = builder.depth() > 1 ? &builder.openAt(builder.depth() - 2) : nullptr;
  element.skipped = element.tag == Tag::Seen || !isWellPlaced(element, parent);
  for (const auto attribute : node.attributes()) {
    const std::string_view attributeName = attribute.name();
    auto key = keyNamed(attributeName);
    if (isAsMeant && key == Key::Number && numberKeyOf(node) == key) key = Key::Dev;
    builder.add({attributeName, attribute.value(), span, key});
    ++element.slots;
  }
  addChildrenToOutline(builder, node, reading);
  builder.close();
}

}  // namespace

const Element* Element::child(Tag wanted) const {
  for (const auto& element : children()) {
    if (element.is(wanted)) return &element;
  }
  return nullptr;
}

const Element* Element::enclosing(Tag wanted) const {
  const auto* element = this;
  while (element != nullptr && element->tag != wanted) element = element->parent;
  return element;
}

Outline::Outline(const Document& document, Reading reading) {
  Builder builder(document.source().text().size());
  addToOutline(builder, document.root(), reading);
  *this = builder.finish();
}

const Element* Outline::root() const {
  const auto found =
      std::find_if(elements_.begin(), elements_.end(), [](const auto& e) { return !e.skipped; });
  return found == elements_.end() ? nullptr : &*found;
}

std::vector<const Element*> Outline::all(Tag tag) const {
  std::vector<const Element*> found;
  for (const auto& element : elements_) {
    if (element.is(tag)) found.push_back(&element);
  }
  return found;
}

Outline::Builder::Builder(std::size_t expectedBytes) {
  constexpr std::size_t kBytesPerElement = 80;
  constexpr std::size_t kBytesPerAttribute = 20;
  outline_.elements_.reserve(expectedBytes / kBytesPerElement);
  firstAttributes_.reserve(expectedBytes / kBytesPerElement);
  outline_.attributes_.reserve(expectedBytes / kBytesPerAttribute);
}

Element& Outline::Builder::open(std::string_view name, Span span) {
  const auto tag = tagNamed(name, open_.empty() ? Tag::Unknown : openAt(depth() - 1).tag);
  const auto index = static_cast<std::uint32_t>(outline_.elements_.size());
  open_.push_back(index);
  firstAttributes_.push_back(outline_.attributes_.size());
  static constexpr Element kBlank{};
  auto& element = outline_.elements_.emplace_back(kBlank);
  rule_ = &ruleFor(tag);
  element.tag = tag;
  element.index = index;
  element.name = name;
  element.span = span;
  return element;
}

void Outline::Builder::add(const Attribute& attribute) {
  const auto key = attribute.key;
  const bool isAddress = key == Key::BusId || key == Key::Target;
  const auto number = isAddress ? numberOfCanonicalBusId(attribute.value) : plainNumberOf(attribute.value);
  auto& added = outline_.attributes_.emplace_back(attribute);
  added.isPlain = number.has_value();
  added.number = number.value_or(0);
  auto& element = outline_.elements_.back();
  auto& place = element.places[static_cast<std::size_t>(key)];
  if (place != 0 || rule_->find(key) == nullptr) element.hasStrayAttribute = true;
  if (place == 0)
    place = static_cast<std::uint8_t>(
        std::min<std::size_t>(outline_.attributes_.size() - firstAttributes_.back(), UINT8_MAX));
}

void Outline::Builder::close() {
  openAt(depth() - 1).descendantCount =
      static_cast<std::uint32_t>(outline_.elements_.size()) - open_.back() - 1;
  open_.pop_back();
}

Outline Outline::Builder::finish() {
  while (!open_.empty()) close();
  firstAttributes_.push_back(outline_.attributes_.size());
  const std::span<const Attribute> attributes = outline_.attributes_;
  for (auto& element : outline_.elements_) {
    const auto first = firstAttributes_[element.index];
    element.attributes = attributes.subspan(first, firstAttributes_[element.index + 1] - first);
    for (const auto& child : element.children()) outline_.elements_[child.index].parent = &element;
  }
  return std::move(outline_);
}

bool isWellPlaced(const Element& element, const Element* parent) {
  if (element.tag == Tag::Unknown) return false;
  const auto& rule = ruleFor(element.tag);
  return parent == nullptr ? rule.parents.empty() : !parent->skipped && rule.fitsIn(parent->tag);
}

}  // namespace topo
