#include "topo/guest/template.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "topo/fabric/path_matrix.hpp"
#include "topo/guest/passthrough.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/xml/meaning.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

void copyAttributes(const Element& from, pugi::xml_node to, std::initializer_list<Key> keys) {
  for (const auto key : keys) {
    if (!from.text(key).empty()) fill(to, key, from.text(key));
  }
}

void copyIds(const Element& from, pugi::xml_node to) {
  copyAttributes(from, to,
                 {Key::Class, Key::Vendor, Key::Device, Key::SubsystemVendor, Key::SubsystemDevice});
}

/// The host's link is the real one; a hypervisor shows what it likes.
void copyLink(const Element& from, pugi::xml_node to) {
  copyAttributes(from, to, {Key::LinkSpeed, Key::LinkWidth});
  fill(to, Key::LinkSpeed, "");
  fill(to, Key::LinkWidth, "0");
}

class TemplateWriter {
 public:
  TemplateWriter(const Outline& host, const KnownMachine& guest, const std::vector<Passthrough>& pairs,
                 pugi::xml_node root)
      : host_(host), guest_(guest), root_(root) {
    for (const auto& pair : pairs) guestOf_.emplace(pair.host, pair.guest);
    std::set<std::uint32_t> domains;
    for (const auto* pci : guest.everything().all(Tag::Pci))
      domains.insert(busIdOf(*pci).value_or(BusId{}).domain);
    while (domains.contains(switchDomain_)) --switchDomain_;
  }

  void write(Remarks& remarks) {
    writeCpus();
    const auto hostCpus = host_.all(Tag::Cpu);
    std::vector<std::string> layout;
    for (std::size_t index = 0; index < hostCpus.size(); ++index) {
      const auto byPosition =
          std::next(cpus_.begin(), static_cast<std::ptrdiff_t>(index * cpus_.size() / hostCpus.size()))
              ->first;
      for (const auto& branch : hostCpus[index]->children()) {
        if (!branch.is(Tag::Pci) || !isPassedThrough(branch)) continue;
        const auto node = nodeByGuest(branch).value_or(byPosition);
        writeBranch(branch, cpus_.at(node));
        auto step = fmt::format("host node {} on guest node {}", hostCpus[index]->text(Key::NumaId), node);
        if (std::find(layout.begin(), layout.end(), step) == layout.end()) layout.push_back(std::move(step));
      }
    }
    if (cpus_.size() < hostCpus.size()) {
      remarks.push_back(fmt::format("the guest has {} and the host {}; the switches stay, with {}",
                                    counted(cpus_.size(), "NUMA node"), hostCpus.size(), listed(layout, 16)));
    }
    writeUnpaired(remarks);
  }

 private:
  void writeCpus() {
    const auto all = guest_.usual().all(Tag::Cpu);
    const bool hasRealNode =
        std::any_of(all.begin(), all.end(), [](const auto* cpu) { return numaNodeOf(*cpu) >= 0; });
    for (const auto* cpu : all) {
      const auto id = numaNodeOf(*cpu).value_or(-1);
      if ((id < 0 && hasRealNode) || cpus_.contains(id)) continue;
      copyAttributes(*cpu, cpus_[id] = append(root_, Tag::Cpu),
                     {Key::NumaId, Key::Affinity, Key::Arch, Key::Vendor, Key::FamilyId, Key::ModelId});
    }
  }

  bool isPassedThrough(const Element& pci) const {
    const auto first = guestOf_.lower_bound(&pci);
    return first != guestOf_.end() && first->first <= &pci + pci.descendantCount;
  }

  /// The node on which the guest has most of a branch's devices, if it places any.
  std::optional<std::int64_t> nodeByGuest(const Element& branch) const {
    std::map<std::int64_t, int> votes;
    for (auto pair = guestOf_.lower_bound(&branch);
         pair != guestOf_.upper_bound(&branch + branch.descendantCount); ++pair) {
      if (const auto node = numaNodeOf(*pair->second); node && cpus_.contains(*node)) ++votes[*node];
    }
    if (votes.empty()) return std::nullopt;
    return std::max_element(votes.begin(), votes.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
  }

  void writeBranch(const Element& pci, pugi::xml_node parent) {
    const auto element = append(parent, Tag::Pci);
    const auto guest = guestOf_.find(&pci);
    if (guest != guestOf_.end()) {
      set(element, Key::BusId, guest->second->text(Key::BusId));
      copyIds(*guest->second, element);
    } else {
      ++switches_;
      set(element, Key::BusId,
          BusId{switchDomain_, static_cast<std::uint8_t>(0xff - switches_ / 32),
                static_cast<std::uint8_t>(switches_ % 32), 0}
              .str());
      // Its ids stay: by them the libraries know the two levels of a Broadcom switch for one.
      copyIds(pci, element);
      fill(element, Key::Class, "0x060400");
    }
    copyLink(pci, element);
    for (const auto& child : pci.children()) {
      if (child.is(Tag::Pci) && isPassedThrough(child)) writeBranch(child, element);
    }
  }

  void writeUnpaired(Remarks& remarks) {
    std::set<std::optional<BusId>> paired;
    for (const auto& [host, guest] : guestOf_) paired.insert(busIdOf(*guest));
    for (const auto* pci : devicesOf(guest_.usual())) {
      if (paired.contains(busIdOf(*pci))) continue;
      const auto cpu = cpus_.find(numaNodeOf(*pci).value_or(-1));
      const auto element = append((cpu != cpus_.end() ? cpu : cpus_.begin())->second, Tag::Pci);
      set(element, Key::BusId, pci->text(Key::BusId));
      copyIds(*pci, element);
      copyLink(*pci, element);
      remarks.push_back(
          fmt::format("the guest's {} is none of the host's, and hangs off its CPU", describe(*pci)));
    }
  }

  const Outline& host_;
  const KnownMachine& guest_;
  pugi::xml_node root_;
  std::map<const Element*, const Element*> guestOf_;
  std::map<std::int64_t, pugi::xml_node> cpus_;
  std::uint32_t switchDomain_ = 0xffff;
  unsigned switches_ = 0;
};

void remarkOnPairing(const Outline& host, const std::vector<Passthrough>& pairs, Remarks& remarks) {
  constexpr std::array<std::string_view, 4> kReasons{"by the map", "by its GUID or unique id",
                                                     "the only one of its kind", "by bus order"};
  std::set<const Element*> passed;
  std::size_t unverified = 0;
  for (const auto& pair : pairs) {
    remarks.push_back(fmt::format("host {} is guest {} ({})", describe(*pair.host),
                                  pair.guest->text(Key::BusId),
                                  kReasons.at(static_cast<std::size_t>(pair.evidence))));
    passed.insert(pair.host);
    unverified += pair.evidence == Evidence::BusOrder ? 1 : 0;
  }
  std::vector<std::string> dropped;
  for (const auto* pci : devicesOf(host)) {
    if (!passed.contains(pci)) dropped.push_back(describe(*pci));
  }
  if (!dropped.empty()) remarks.push_back("not passed through, and dropped: " + listed(dropped, 8));
  if (unverified == 0) return;
  remarks.push_back(
      fmt::format("warning: the pairing of {} by bus order is unverified: a guest's order is often not the "
                  "host's; check it, or give --map",
                  counted(unverified, "device")));
}

/// The type of each path from a GPU or NPU to a NIC, by their bus ids.
std::map<std::pair<std::string_view, std::string_view>, PathType> nicPathTypes(const Outline& outline,
                                                                               const Release& release) {
  Origins origins;
  const auto node = inventoryOf(outline, origins);
  const PathMatrix matrix(node, fabricOf(outline, release), release);
  std::map<std::pair<std::string_view, std::string_view>, PathType> types;
  for (const auto& gpu : matrix.accelerators()) {
    for (const auto& net : matrix.nets()) {
      const auto* pci = net.device != nullptr ? origins.devices[net.device->index] : nullptr;
      if (pci != nullptr)
        types.try_emplace({origins.devices[gpu.device->index]->text(Key::BusId), pci->text(Key::BusId)},
                          matrix.between(gpu, net).type);
    }
  }
  return types;
}

void remarkOnPaths(const Outline& host, const Outline& result, const std::vector<Passthrough>& pairs,
                   const Release& release, Remarks& remarks) {
  std::map<std::string_view, std::string_view> inGuest;
  for (const auto& pair : pairs) inGuest.emplace(pair.host->text(Key::BusId), pair.guest->text(Key::BusId));
  const auto after = nicPathTypes(result, release);
  std::map<std::pair<PathType, PathType>, std::vector<std::string>> changes;
  for (const auto& [ends, type] : nicPathTypes(host, release)) {
    const auto found = after.find({inGuest[ends.first], inGuest[ends.second]});
    if (found != after.end() && found->second != type)
      changes[{type, found->second}].push_back(
          fmt::format("{} to {}", found->first.first, found->first.second));
  }
  for (const auto& [types, paths] : changes) {
    remarks.push_back(fmt::format("{} on the host, but {} in the guest: {}", nameOf(types.first),
                                  nameOf(types.second), listed(paths)));
  }
  if (changes.empty()) remarks.emplace_back("every GPU-NIC path has the type that it has on the host");
}

}  // namespace

GuestTemplate makeGuestTemplate(const Document& host, const KnownMachine& guest, const DeviceMap& map,
                                const Release& release, Remarks& remarks) {
  const Outline hostOutline(host);
  const auto pairs = pairWithHost(hostOutline, guest.everything(), map);
  if (pairs.empty())
    throw Error("{}: none of its GPUs or NICs is like any of the guest's; give --map FILE",
                host.source().name());
  remarkOnPairing(hostOutline, pairs, remarks);

  Document document;
  fill(document.root(), Key::Version, release.fileVersion);
  TemplateWriter(hostOutline, guest, pairs, document.root()).write(remarks);
  remarkOnPaths(hostOutline, Outline(document), pairs, release, remarks);
  auto check = validateInput(Input::fromBytes("the template", writeXml(document)),
                             {.releases = {release}, .against = &guest});
  return {std::move(document), std::move(check.front())};
}

}  // namespace topo
