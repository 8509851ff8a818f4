#include "topo/xml/safe_spelling.hpp"

namespace topo {

bool isSeenWrapper(pugi::xml_node element) {
  return element.name() == nameOf(Tag::Seen) && tagOf(element.parent()) == Tag::Pci;
}

pugi::xml_node holderOf(pugi::xml_node device) {
  return isSeenWrapper(device.parent()) ? device.parent().parent() : device.parent();
}

Key numberKeyOf(pugi::xml_node element) {
  const bool takesNumber = ruleFor(tagOf(element)).find(Key::Number) != nullptr;
  return takesNumber && get(element, Key::Number) && !get(element, Key::Dev) ? Key::Number : Key::Dev;
}

void leaveNumberToLibrary(pugi::xml_node element) {
  if (!get(element, Key::Dev)) return;
  unset(element, Key::Number);
  element.attribute(nameOf(Key::Dev).data()).set_name(nameOf(Key::Number).data());
}

void hideFromLibrary(pugi::xml_node device) {
  if (tagOf(device.parent()) != Tag::Pci) return;
  device.parent().insert_child_before(nameOf(Tag::Seen).data(), device).append_move(device);
}

void respellPlainly(Document& document) {
  for (const auto wrapper : descendants(document.root(), Tag::Seen)) {
    if (!isSeenWrapper(wrapper)) continue;
    while (const auto child = wrapper.first_child()) wrapper.parent().insert_move_before(child, wrapper);
    removeElement(wrapper);
  }
  for (const auto tag : {Tag::Gpu, Tag::Net}) {
    for (const auto element : descendants(document.root(), tag)) {
      if (numberKeyOf(element) == Key::Number)
        element.attribute(nameOf(Key::Number).data()).set_name(nameOf(Key::Dev).data());
      unset(element, Key::Number);
    }
  }
}

}  // namespace topo
