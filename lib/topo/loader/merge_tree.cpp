#include "topo/loader/merge_tree.hpp"

#include <algorithm>

namespace topo {
namespace {

bool haveSameAttributes(const MergeElement& one, const MergeElement& other) {
  const auto isInOther = [&](const MergeElement::Value& value) {
    const auto same = std::ranges::find(other.values, value.name, &MergeElement::Value::name);
    return same != other.values.end() && same->text == value.text;
  };
  return one.tag == other.tag && one.values.size() == other.values.size() &&
         std::ranges::all_of(one.values, isInOther);
}

bool isRemovable(Tag tag, const Release& release) {
  return release.trimsGpus || tag == Tag::Cpu || tag == Tag::Pci ||
         (release.trimsNets && (tag == Tag::Nic || tag == Tag::Net));
}

void addMergedElement(const MergeElement& element, Outline::Builder& builder) {
  builder.open(nameOf(element.tag), element.span);
  for (const auto& value : element.values) builder.add({value.name, value.text, value.span, value.key});
  for (const auto& child : element.children) addMergedElement(*child, builder);
  builder.close();
}

}  // namespace

std::unique_ptr<MergeElement> MergeElement::copyOf(const Element& element) {
  auto copy = std::make_unique<MergeElement>(MergeElement{element.tag, &element, element.span});
  for (const auto& attribute : element.attributes)
    copy->values.push_back({attribute.key, attribute.name, std::string(attribute.value), attribute.span});
  for (const auto& inner : element.children()) {
    if (!inner.skipped) copy->children.emplace_back(copyOf(inner))->parent = copy.get();
  }
  return copy;
}

std::optional<std::string_view> MergeElement::get(Key key) const {
  const auto found = std::ranges::find(values, key, &Value::key);
  return found != values.end() ? std::optional<std::string_view>(found->text) : std::nullopt;
}

void MergeElement::set(Key key, std::string text) {
  fill(key, "");
  std::ranges::find(values, key, &Value::key)->text = std::move(text);
}

void MergeElement::fill(Key key, std::string text) {
  if (!get(key)) values.push_back({key, nameOf(key), std::move(text), span});
}

void MergeElement::unset(Key key) {
  std::erase_if(values, [&](const Value& value) { return value.key == key; });
}

MergeElement* MergeElement::child(Tag wanted) const {
  const auto found = std::ranges::find(children, wanted, &MergeElement::tag);
  return found != children.end() ? found->get() : nullptr;
}

MergeElement& MergeElement::append(Tag childTag) {
  return *children.emplace_back(std::make_unique<MergeElement>(MergeElement{childTag, nullptr, span, this}));
}

MergeElement& MergeElement::findOrAppend(Tag childTag) {
  auto* found = child(childTag);
  return found != nullptr ? *found : append(childTag);
}

MergeElement* MergeElement::find(Tag wanted, Key key, std::string_view text) {
  if (tag == wanted && get(key) == text) return this;
  for (const auto& inner : children) {
    if (auto* found = inner->find(wanted, key, text)) return found;
  }
  return nullptr;
}

void MergeElement::forEach(const std::function<void(const MergeElement&)>& visit) const {
  visit(*this);
  for (const auto& inner : children) inner->forEach(visit);
}

bool MergeElement::trim(const Release& release) {
  if (get(Key::Keep) == "1") {
    unset(Key::Keep);
    return true;
  }
  bool holdsMark = false;
  for (auto& inner : children) {
    const bool isMarked = inner->trim(release);
    holdsMark = holdsMark || isMarked;
    if (!isMarked && isRemovable(inner->tag, release)) inner.reset();
  }
  std::erase(children, nullptr);
  return holdsMark;
}

void MergeElement::fuse(MergeElement&& other) {
  isFilled = isFilled || other.isFilled;
  for (auto& inner : other.children) {
    const auto same =
        std::ranges::find_if(children, [&](const auto& own) { return haveSameAttributes(*own, *inner); });
    if (same != children.end()) {
      (*same)->fuse(std::move(*inner));
    } else {
      children.emplace_back(std::move(inner))->parent = this;
    }
  }
}

Outline outlineOf(const MergeElement& root) {
  Outline::Builder builder;
  addMergedElement(root, builder);
  return builder.finish();
}

}  // namespace topo
