#include "topo/trim/trim.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/plugin_nets.hpp"
#include "topo/xml/meaning.hpp"
#include "topo/xml/safe_spelling.hpp"

namespace topo {
namespace {

constexpr std::array kDeviceTags{Tag::Pci, Tag::Gpu, Tag::Npu, Tag::Nic, Tag::Net, Tag::Seen};

std::set<std::string> busIdsIn(const Document& document) {
  std::set<std::string> ids;
  for (const auto pci : descendants(document.root(), Tag::Pci))
    ids.emplace(get(pci, Key::BusId).value_or(""));
  return ids;
}

/// Runs `edit`, then drops the links to the devices that it removed. A link to something that the file never
/// listed, such as an NVSwitch, stays.
void editAndUnlink(Document& document, const auto& edit) {
  const auto before = busIdsIn(document);
  edit();
  const auto after = busIdsIn(document);
  for (const auto tag : {Tag::Nvlink, Tag::Xgmi, Tag::Hccs, Tag::Pcilink}) {
    const auto links = descendants(document.root(), tag);
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
      const std::string target(get(*link, Key::Target).value_or(""));
      const bool toAccelerator = leadsToAccelerator(get(*link, Key::TClass).value_or(""));
      if (!toAccelerator || !before.contains(target) || after.contains(target)) continue;
      // A job that has the removed GPU would find its link to this one, and none back.
      if (numberKeyOf(link->parent()) == Key::Number) hideFromLibrary(link->parent());
      removeElement(*link);
    }
  }
}

/// Calls `visit` on each child element, which it may remove.
void forEachChild(pugi::xml_node parent, const auto& visit) {
  for (auto child = parent.first_child(); child;) {
    const auto next = child.next_sibling();
    if (child.type() == pugi::node_element) visit(child);
    child = next;
  }
}

bool isMarked(pugi::xml_node node) {
  return get(node, Key::Keep) == "1";
}

/// Whether anything at or below `node` is marked; if so, what is unprotected below it has been removed.
bool keepMarked(pugi::xml_node node) {
  if (isMarked(node)) return true;
  bool kept = false;
  forEachChild(node, [&](pugi::xml_node child) {
    const auto tag = tagOf(child);
    if (keepMarked(child)) {
      kept = true;
    } else if (std::ranges::count(kDeviceTags, tag) > 0) {
      removeElement(child);
    }
  });
  return kept;
}

void keepLayout(pugi::xml_node node) {
  for (const auto key : {Key::HostHash, Key::CurrentLinkSpeed, Key::CurrentLinkWidth, Key::State, Key::Keep})
    unset(node, key);
  forEachChild(node, [](pugi::xml_node child) {
    if (tagOf(child) == Tag::Cpu || tagOf(child) == Tag::Pci) {
      keepLayout(child);
    } else {
      removeElement(child);
    }
  });
}

void addElementsInOrder(pugi::xml_node node, std::vector<pugi::xml_node>& elements) {
  if (!isSeenWrapper(node)) elements.push_back(node);
  forEachChild(node, [&](pugi::xml_node child) { addElementsInOrder(child, elements); });
}

std::vector<const Element*> unselectedAccelerators(const Outline& outline, const GpuSelection& selection) {
  Origins origins;
  const auto node = inventoryOf(outline, origins);
  const auto devices = node.accelerators();
  for (const auto& entry : selection.entries()) {
    // Of a range, the two ends must be there.
    for (const auto end : {entry.first, entry.last}) {
      const auto isThere = [&](const Device* device) {
        return entry.id ? entry.id == device->id : device->number == end;
      };
      if (std::any_of(devices.begin(), devices.end(), isThere)) continue;
      std::vector<std::string> known;
      known.reserve(devices.size());
      for (const auto* device : devices) {
        if (device->number) known.push_back(fmt::format("{} ({})", *device->number, device->address));
      }
      throw Error("--gpus: there is no GPU {}; {}", entry.id ? entry.text : std::to_string(end),
                  known.empty() ? "there are no GPUs" : "the GPUs are " + listed(known, 8));
    }
  }
  std::vector<const Element*> unselected;
  // A `pci` stays if it holds a NIC too, or a partition that is selected.
  std::set<const Element*> staying;
  for (const auto* device : devices) {
    if (selection.keeps(device->number, device->id) || !device->ports.empty())
      staying.insert(origins.devices[device->index]);
  }
  for (const auto* device : devices) {
    if (selection.keeps(device->number, device->id)) continue;
    const auto* pci = origins.devices[device->index];
    const auto* element = staying.contains(pci) ? origins.accelerators[device->index] : pci;
    if (element != nullptr) unselected.push_back(element);
  }
  return unselected;
}

std::vector<const Element*> unselectedNics(const Outline& outline, const NicSelection& selection,
                                           Remarks& remarks) {
  std::vector<const Element*> unselected;
  std::vector<NicSelection::Candidate> candidates;
  std::vector<std::string> names;
  for (const auto& element : outline.elements()) {
    const bool bareLeaf =
        element.is(Tag::Pci) && kindOf(element) == DeviceKind::Nic && netsOf(element).empty();
    if (!bareLeaf && !element.is(Tag::Net)) continue;
    const auto* pci = element.enclosing(Tag::Pci);
    candidates.push_back({element.text(Key::Name), numberOf(element, Key::Port),
                          pci != nullptr ? busIdOf(*pci) : std::nullopt});
    names.emplace_back(element.text(bareLeaf ? Key::BusId : Key::Name));
    if (!selection.keeps(candidates.back())) unselected.push_back(&element);
  }
  std::vector<std::string> idle;
  for (const auto& entry : selection.entries()) {
    const auto matches = [&](const auto& candidate) { return selection.matches(entry, candidate); };
    if (std::none_of(candidates.begin(), candidates.end(), matches)) idle.push_back(entry.text);
  }
  if (idle.empty()) return unselected;
  const auto message = fmt::format("--nics: nothing matches {}; {}", listed(idle),
                                   names.empty() ? "there are no NICs" : "the NICs are " + listed(names, 12));
  if (idle.size() == selection.entries().size() && !selection.keeps({})) throw Error("{}", message);
  remarks.push_back(message);
  return unselected;
}

bool holdsDevice(pugi::xml_node node) {
  return std::ranges::any_of(kDeviceTags, [&](Tag tag) { return !childOf(node, tag).empty(); });
}

/// Removes elements, the `nic` and `pci` elements that this leaves without a purpose, and links to those.
void removeDevices(Document& document, const std::vector<pugi::xml_node>& elements) {
  editAndUnlink(document, [&] {
    const std::set<pugi::xml_node> doomed(elements.begin(), elements.end());
    const auto sweep = [&](const auto& self, pugi::xml_node node) -> bool {
      if (doomed.contains(node)) return true;
      bool lostChild = false;
      forEachChild(node, [&](pugi::xml_node child) {
        if (!self(self, child)) return;
        removeElement(child);
        lostChild = true;
      });
      const bool isHolder = tagOf(node) == Tag::Pci || tagOf(node) == Tag::Nic || isSeenWrapper(node);
      return lostChild && isHolder && !holdsDevice(node);
    };
    sweep(sweep, document.root());
  });
}

/// Names the nets that a library would otherwise look for at another address than their NIC's.
void nameHiddenNets(Document& document, const Inventory& node) {
  std::map<std::string, std::set<std::string>, std::less<>> namesAt;
  for (const auto& port : node.ports) {
    if (isFoundOnlyByName(node, port, {})) namesAt[node.deviceOf(port)->address].insert(*port.name);
  }
  for (const auto pci : descendants(document.root(), Tag::Pci)) {
    const auto found = namesAt.find(get(pci, Key::BusId).value_or(""));
    if (found == namesAt.end()) continue;
    for (const auto& name : found->second)
      set(append(findOrAppend(pci, Tag::Nic), Tag::Net), Key::Name, name);
  }
}

/// Closes the gaps in the nets' numbers, as a library does when it is given only these.
void renumberNets(Document& document) {
  const auto nets = descendants(document.root(), Tag::Net);
  const auto devOf = [](pugi::xml_node net) { return parseInteger(get(net, numberKeyOf(net)).value_or("")); };
  std::map<int, int> numbers;
  for (const auto net : nets) {
    if (const auto dev = devOf(net)) numbers[*dev];
  }
  int next = 0;
  for (auto& [dev, number] : numbers) number = next++;
  for (const auto net : nets) {
    if (const auto dev = devOf(net)) set(net, numberKeyOf(net), std::to_string(numbers[*dev]));
  }
}

/// Indexed as the elements of the document's Outline are.
std::vector<pugi::xml_node> elementsOf(const Document& document) {
  std::vector<pugi::xml_node> elements;
  addElementsInOrder(document.root(), elements);
  return elements;
}

/// The libraries' rule: `keep="1"` protects a subtree and its ancestors, and is erased. A document without
/// any mark is an Error, since the rule would empty it.
void trimToMarks(Document& document) {
  const auto before = elementsOf(document);
  if (std::none_of(before.begin(), before.end(), isMarked)) {
    throw Error(
        "{}: no element has keep=\"1\", so nothing would be left; mark some, or use --gpus, --nics or "
        "--template",
        document.source().name());
  }
  editAndUnlink(document, [&] { keepMarked(document.root()); });
  for (const auto element : elementsOf(document)) {
    if (isMarked(element)) unset(element, Key::Keep);
  }
}

}  // namespace

void trimToSelection(Document& document, const Selection& selection, Remarks& remarks) {
  const Outline outline(document);
  std::vector<const Element*> unselected;
  if (selection.gpus) unselected = unselectedAccelerators(outline, *selection.gpus);
  if (selection.nics) {
    const auto nics = unselectedNics(outline, *selection.nics, remarks);
    unselected.insert(unselected.end(), nics.begin(), nics.end());
  }
  const auto nodes = elementsOf(document);
  std::vector<pugi::xml_node> doomed;
  doomed.reserve(unselected.size());
  for (const auto* element : unselected) doomed.push_back(nodes[element->index]);
  removeDevices(document, doomed);
  if (selection.nics) renumberNets(document);
}

void trimToTemplate(Document& document) {
  const auto node = inventoryOf(document);
  unset(document.root(), Key::Name);
  keepLayout(document.root());
  nameHiddenNets(document, node);
}

void leaveUnknownLinksOut(Document& document) {
  for (const auto pci : descendants(document.root(), Tag::Pci)) {
    if (get(pci, Key::LinkSpeed) != "" || !descendants(pci, Tag::Net).empty()) continue;
    unset(pci, Key::LinkSpeed);
    unset(pci, Key::LinkWidth);
  }
}

void trimAsAsked(Document& document, const Selection& selection, bool asTemplate, Remarks& remarks) {
  if (!selection.empty()) trimToSelection(document, selection, remarks);
  if (asTemplate) trimToTemplate(document);
  if (selection.empty() && !asTemplate) trimToMarks(document);
}

}  // namespace topo
