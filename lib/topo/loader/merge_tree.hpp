#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "topo/loader/release.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// An element of the tree that a library grows from a file and a machine.
struct MergeElement {
  struct Value {
    Key key;
    std::string_view name;
    std::string text;
    Span span;
  };

  Tag tag = Tag::System;
  const Element* source = nullptr;  ///< null if detection added it
  Span span{};  ///< in the file: its own, or that of the nearest element above it that has one
  MergeElement* parent = nullptr;
  bool isFilled = false;  ///< whether detection has reached it
  std::vector<Value> values{};
  std::vector<std::unique_ptr<MergeElement>> children{};

  /// All that the library's parser keeps of an element.
  static std::unique_ptr<MergeElement> copyOf(const Element& element);

  std::optional<std::string_view> get(Key key) const;
  void set(Key key, std::string text);
  /// Sets it unless it is there.
  void fill(Key key, std::string text);
  void unset(Key key);

  MergeElement* child(Tag wanted) const;
  MergeElement& append(Tag childTag);
  MergeElement& findOrAppend(Tag childTag);
  /// The first element at or below this one with that tag and exactly that value.
  MergeElement* find(Tag wanted, Key key, std::string_view text);
  /// Visits this element and then all below it, in document order.
  void forEach(const std::function<void(const MergeElement&)>& visit) const;

  /// Removes what neither has `keep="1"` nor lies above or below such a mark. Returns whether anything is
  /// marked.
  bool trim(const Release& release);
  /// Takes another rank's tree in. Siblings unite only if all their attributes are equal.
  void fuse(MergeElement&& other);
};

/// The tree as analyses read it. It must outlive the outline unchanged.
Outline outlineOf(const MergeElement& root);

}  // namespace topo
