#include "topo/detect/pci_tree.hpp"

#include <algorithm>

#include "topo/base/vendor.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {
namespace {

/// Makes a child with that tag before the first sibling for which `comesLater` holds.
pugi::xml_node insertInOrder(pugi::xml_node parent, Tag tag, const auto& comesLater) {
  for (const auto sibling : parent.children(nameOf(tag).data())) {
    if (comesLater(sibling)) return parent.insert_child_before(nameOf(tag).data(), sibling);
  }
  return append(parent, tag);
}

std::optional<BusId> addressOf(pugi::xml_node pci) {
  return BusId::parse(get(pci, Key::BusId).value_or(""));
}

std::optional<int> numaIdOf(pugi::xml_node cpu) {
  return parseInteger(get(cpu, Key::NumaId).value_or(""));
}

bool isSlower(std::string_view speed, std::string_view other) {
  return !speed.empty() && !other.empty() && leadingNumber(speed) < leadingNumber(other);
}

/// The best that both ends of the function's link can do, given what its own end can.
LinkFigures agreedLink(LinkFigures link, const PciFunction& function, const Release& release) {
  const auto port = function.port();
  const auto other = port ? port->maximumLink() : LinkFigures{};
  // An end that does not know gives way to the other.
  if (link.speed.empty() || isSlower(other.speed, link.speed)) link.speed = other.speed;
  if (link.isSilent) link.width = other.width;
  if (!other.isSilent && (other.width || release.widthNeedsPort))
    link.width = std::min(link.width, other.width);
  return link;
}

}  // namespace

PciTree::PciTree(Document& document, const Machine& machine, const PciBus& bus, const Release& release)
    : machine_(machine),
      bus_(bus),
      release_(release),
      root_(document.root()),
      identity_(readCpuIdentity(machine)),
      nodes_(readNumaNodes(machine)) {
  for (const auto element : descendants(root_, Tag::Pci)) {
    if (const auto id = addressOf(element)) listed_.emplace(*id, element);
  }
  for (const auto element : descendants(root_, Tag::Cpu)) {
    const auto id = numaIdOf(element);
    if (!id) continue;
    cpus_.emplace(*id, element);
    fillCpu(element, *id);
  }
  for (const auto& node : nodes_) {
    if (!node.cpus.empty()) cpu(node.id);
  }
  firstCpu();
}

pugi::xml_node PciTree::placeAccelerator(BusId id, DeviceKind kind) {
  auto function = bus_.find(id);
  if (function == bus_.end() || function->second.kind() != kind) function = bus_.find(id.firstFunction());
  const auto element = place(id, function == bus_.end() ? nullptr : &function->second);
  fill(element, Key::Class, kind == DeviceKind::Gpu ? "0x03" : "0x120000");
  return element;
}

pugi::xml_node PciTree::find(BusId id) const {
  const auto found = placed_.find(id);
  return found == placed_.end() ? pugi::xml_node() : found->second;
}

pugi::xml_node PciTree::firstCpu() {
  const auto first = childOf(root_, Tag::Cpu);
  return first ? first : cpu(nodes_.empty() ? 0 : nodes_.front().id);
}

pugi::xml_node PciTree::place(BusId id, const PciFunction* function) {
  if (const auto known = find(id)) return known;
  pugi::xml_node element;
  if (const auto listed = listed_.extract(id)) {
    element = listed.mapped();
  } else {
    const auto upstream = function != nullptr ? function->upstream() : std::nullopt;
    if (function == nullptr) withoutNode_.push_back(id.str());
    const auto parent =
        upstream ? place(*upstream)
                 : cpu(function != nullptr ? numaNodeOf(*function) : release_.nodeOfUnplacedDevices);
    element =
        insertInOrder(parent, Tag::Pci, [&](pugi::xml_node sibling) { return addressOf(sibling) > id; });
    set(element, Key::BusId, id.str());
  }
  if (function != nullptr) fillPci(element, *function);
  return placed_[id] = element;
}

pugi::xml_node PciTree::cpu(int numaId) {
  auto& element = cpus_[numaId];
  if (element) return element;
  // As unsigned numbers, which puts -1 last: interfaces without a PCI device join the first cpu.
  element = insertInOrder(root_, Tag::Cpu, [&](pugi::xml_node sibling) {
    return static_cast<unsigned>(numaIdOf(sibling).value_or(0)) > static_cast<unsigned>(numaId);
  });
  // RCCL takes a cpu without the others' hash for another host.
  for (const auto sibling : root_.children()) {
    if (const auto hash = get(sibling, Key::HostHash)) fill(element, Key::HostHash, *hash);
  }
  fill(element, Key::NumaId, numaId);
  fillCpu(element, numaId);
  return element;
}

int PciTree::numaNodeOf(const PciFunction& function) {
  if (const int stated = function.numaNode(); stated >= 0) return stated;
  if (nodes_.size() <= 1) return nodes_.empty() ? 0 : nodes_.front().id;
  const auto local = function.localCpus();
  std::vector<int> candidates;
  for (const auto& node : nodes_) {
    if (!(local.empty() ? node.cpus : node.cpus & local).empty()) candidates.push_back(node.id);
  }
  if (candidates.size() == 1) return candidates.front();
  withoutNode_.push_back(function.id().str());
  return release_.nodeOfUnplacedDevices;
}

void PciTree::fillCpu(pugi::xml_node element, int numaId) const {
  const auto node =
      std::find_if(nodes_.begin(), nodes_.end(), [&](const auto& each) { return each.id == numaId; });
  if (node != nodes_.end() && !node->mask.empty()) {
    // A kernel built for thousands of CPUs pads the mask past the longest value that the library takes.
    fill(element, Key::Affinity, node->mask.size() > release_.longestValue ? node->cpus.mask() : node->mask);
  }
  // Otherwise only the ranks below this cpu would add it, and their trees would not be fused.
  if (release_.writesEmptyAffinity && numaId < 0) fill(element, Key::Affinity, "");
  if (!identity_.arch.empty()) fill(element, Key::Arch, identity_.arch);
  if (!identity_.vendor.empty()) fill(element, Key::Vendor, identity_.vendor);
  if (identity_.family)
    fill(element, Key::FamilyId, familyIdFor(newestRelease(release_.library), *identity_.family));
  fill(element, Key::ModelId, identity_.model);
}

void PciTree::fillPci(pugi::xml_node element, const PciFunction& function) const {
  constexpr std::array kIdKeys{Key::Class, Key::Vendor, Key::Device, Key::SubsystemVendor,
                               Key::SubsystemDevice};
  const auto ids = function.idTexts();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!ids[i].empty()) fill(element, kIdKeys[i], ids[i]);
  }
  const auto own = function.maximumLink();
  const auto now = function.currentLink();
  const auto most = agreedLink(own, function, release_);
  fill(element, Key::LinkSpeed, most.speed);
  fill(element, Key::LinkWidth, most.width.value_or(0));
  if (isSlower(now.speed, most.speed)) fill(element, Key::CurrentLinkSpeed, now.speed);
  if (now.width > 0 && now.width < most.width) fill(element, Key::CurrentLinkWidth, now.width);

  const bool isBroadcom =
      parseInteger<std::uint32_t>(get(element, Key::Vendor).value_or(""), 16) == kBroadcomVendor;
  if (!release_.readsPciLink || !isBroadcom || childOf(element, Tag::Pcilink)) return;
  for (const auto peer : function.linkedSwitches())
    set(append(element, Tag::Pcilink), Key::Target, peer.str());
}

std::set<BusId> PciTree::markHidden(std::uint32_t vendor, Remarks& remarks) const {
  auto unlisted = findUnlisted(machine_, bus_, vendor);
  if (unlisted.availability != Availability::Hidden || unlisted.devices.empty()) return {};
  for (const auto id : unlisted.devices) set(find(id), Key::State, stateOf(Availability::Hidden));
  remarks.push_back(fmt::format("{} not visible here, and written as a bare <pci>: {}",
                                counted(unlisted.devices.size(), nameOf(vendorWithId(vendor).kind)),
                                listedBusIds({unlisted.devices.begin(), unlisted.devices.end()})));
  return std::move(unlisted.devices);
}

void PciTree::finish(Remarks& remarks) {
  std::vector<std::string> absent;
  for (const auto& [id, element] : listed_) {
    if (const auto function = bus_.find(id); function != bus_.end()) {
      fillPci(element, function->second);
    } else if (childOf(element, Tag::Pci)) {
      fill(element, Key::Class, "0x060400");  // an invented switch, which the library cannot look up
    } else {
      absent.push_back(id.str());
    }
  }
  for (const auto element : descendants(root_, Tag::Pci)) {
    fill(element, Key::LinkSpeed, "");
    fill(element, Key::LinkWidth, "0");
  }
  if (!absent.empty())
    remarks.push_back(fmt::format("kept {}, which this machine does not have", listed(absent)));
}

}  // namespace topo
