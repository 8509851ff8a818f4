#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "topo/base/source_text.hpp"
#include "topo/xml/document.hpp"
#include "topo/xml/schema.hpp"

namespace topo {

struct Attribute {
  std::string_view name;
  std::string_view value;
  Span span;  ///< `name="value"` in the source
  Key key = Key::Unknown;
  /// Whether a person and a library are sure to read the same number: the value is a short decimal without a
  /// leading 0, short hex with its `0x`, or a bus id as the kernel spells it. Nearly all are, so they are
  /// read once.
  bool isPlain = false;
  std::uint64_t number = 0;  ///< of a plain value
};

/// An element of an Outline. Its descendants follow it in memory.
struct Element {
  Tag tag = Tag::Unknown;
  /// The reader passed over it: it is unknown or misplaced, or lies inside such an element.
  bool skipped = false;
  std::uint32_t index = 0;
  std::uint32_t descendantCount = 0;
  /// The attribute slots that it takes in the library: each extra space in a tag takes one too.
  std::uint32_t slots = 0;
  std::string_view name;
  Span span;  ///< `<name` in the source
  const Element* parent = nullptr;
  std::span<const Attribute> attributes;
  /// Whether it repeats an attribute, or has one that the schema does not give its kind of element.
  bool hasStrayAttribute = false;
  /// By key: 0 if it lacks the attribute, else 1 + its index, or 255 if it stands there or later.
  std::array<std::uint8_t, static_cast<std::size_t>(Key::Unknown) + 1> places{};

  bool has(Key key) const { return places[static_cast<std::size_t>(key)] != 0; }
  /// Of repeated attributes, the first.
  const Attribute* find(Key key) const {
    if (!has(key)) return nullptr;
    const auto* attribute = &attributes[places[static_cast<std::size_t>(key)] - 1];
    while (attribute->key != key) ++attribute;
    return attribute;
  }
  /// Whether it has the attribute, with a plain value.
  bool isPlain(Key key) const { return has(key) && find(key)->isPlain; }
  /// Empty if absent.
  std::string_view text(Key key) const {
    const auto* attribute = find(key);
    return attribute != nullptr ? attribute->value : std::string_view();
  }
  /// The attribute's span, or failing that the element's.
  Span spanOf(Key key) const {
    const auto* attribute = find(key);
    return attribute != nullptr ? attribute->span : span;
  }
  /// Its tag in the source, up to the end of its last attribute.
  Span tagSpan() const {
    return Span::between(span.offset, attributes.empty() ? span.end() : attributes.back().span.end());
  }
  /// Whether `other` is this element or lies inside it.
  bool contains(const Element& other) const {
    return other.index >= index && other.index <= index + descendantCount;
  }
  /// Whether the reader took it as a `wanted` element.
  bool is(Tag wanted) const { return tag == wanted && !skipped; }

  class ChildIterator {
   public:
    explicit ChildIterator(const Element* at) : at_(at) {}
    const Element& operator*() const { return *at_; }
    void operator++() { at_ += at_->descendantCount + 1; }
    bool operator==(const ChildIterator&) const = default;

   private:
    const Element* at_;
  };
  struct Children {
    ChildIterator first, last;
    ChildIterator begin() const { return first; }
    ChildIterator end() const { return last; }
  };
  Children children() const { return {ChildIterator(this + 1), ChildIterator(this + 1 + descendantCount)}; }
  std::span<const Element> descendants() const { return {this + 1, descendantCount}; }

  const Element* child(Tag wanted) const;
  /// The nearest element with that tag, going up from this one.
  const Element* enclosing(Tag wanted) const;
};

/// A document as analyses read it: a flat, typed, read-only index. It points into the Document or the
/// text that it was made from, which must outlive it unchanged.
class Outline {
 public:
  class Builder;

  /// The two differ in what they make of xml/safe_spelling's `number` and `<seen>`.
  enum class Reading : std::uint8_t {
    AsMeant,    ///< as if they were `dev` and no wrapper
    ByLibrary,  ///< they are passed over, as when a library merges the file with its machine
  };

  Outline() = default;
  explicit Outline(const Document& document, Reading reading = Reading::AsMeant);
  Outline(Outline&&) = default;
  Outline& operator=(Outline&&) = default;

  /// Every element, skipped ones too, in document order.
  std::span<const Element> elements() const { return elements_; }
  /// The first top-level element that was not skipped.
  const Element* root() const;
  std::vector<const Element*> all(Tag tag) const;

 private:
  std::vector<Element> elements_;
  std::vector<Attribute> attributes_;
};

class Outline::Builder {
 public:
  explicit Builder(std::size_t expectedBytes = 0);

  /// Starts an element inside the open one. The reference holds until the next call of `open`.
  Element& open(std::string_view name, Span span);
  /// Adds to the element opened last.
  void add(const Attribute& attribute);
  void close();

  std::size_t depth() const { return open_.size(); }
  /// The open element at `level`, counting from 0 at the outermost.
  Element& openAt(std::size_t level) { return outline_.elements_[open_[level]]; }
  /// Closes what is still open.
  Outline finish();

 private:
  Outline outline_;
  std::vector<std::uint32_t> open_;
  std::vector<std::size_t> firstAttributes_;
  const ElementRule* rule_ = nullptr;  ///< of the element opened last
};

/// Whether `element` stands where the schema allows, inside elements that do too.
bool isWellPlaced(const Element& element, const Element* parent);

}  // namespace topo
