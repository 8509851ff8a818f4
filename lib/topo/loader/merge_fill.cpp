#include "topo/loader/merge_fill.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/loader/reading.hpp"

namespace topo {
namespace {

/// A host's hash depends on its boot, so no file can be taken to hold it.
constexpr const char* kHashOfThisHost = "0x1";

void fillWith(MergeElement& element, const Statements& statements) {
  for (const auto& [key, text] : statements) {
    const auto* rule = ruleFor(element.tag).find(key);
    if (rule->atRunTime == AtRunTime::Overwritten) element.set(key, text);
    if (rule->atRunTime == AtRunTime::Filled) element.fill(key, text);
  }
}

Span spanOf(const MergeElement& element, Key key) {
  return element.source != nullptr ? element.source->spanOf(key) : element.span;
}

}  // namespace

MergeFiller::MergeFiller(const Inventory& machine, const Release& release)
    : machine_(machine), release_(release) {
  for (const auto& device : machine.devices) functions_.emplace(device.address, functionOf(device));
  for (const auto& other : machine.otherFunctions.value_or(std::vector<OtherFunction>())) {
    // sysfs has ids for every function, and only their presence counts.
    functions_.emplace(other.id.str(), Function{.facts = {.ids = {other.classCode, 0, 0, 0, 0},
                                                          .maximumLink = other.maximumLink}});
  }
  for (const auto* device : machine.endpoints()) {
    const bool isDriven = device->ids.vendor.value_or(release.gpuVendor) == release.gpuVendor;
    if (device->kind == DeviceKind::Gpu && isDriven && !device->isOnRequestOnly) gpus_.push_back(device);
  }
  // Where the driver describes some, the others are hidden from this process. Where it was not asked, all
  // count.
  if (std::ranges::any_of(gpus_, &Device::isDescribed))
    std::erase_if(gpus_, [](const Device* gpu) { return !gpu->isDescribed(); });
}

MergeFiller::Function MergeFiller::functionOf(const Device& device) const {
  const auto numaNode = device.isNumaNodeInferred ? std::nullopt : machine_.nodeOf(device).number;
  return {machine_.parentOf(device),
          numaNode.value_or(release_.nodeOfUnplacedDevices),
          {.ids = device.ids, .maximumLink = device.maximumLink}};
}

MergeFiller::Function MergeFiller::functionBeside(const Device& neighbour, BusId address) const {
  auto function = functionOf(neighbour);
  if (!machine_.otherFunctions) return function;
  const auto other = std::ranges::find(*machine_.otherFunctions, address, &OtherFunction::id);
  if (other == machine_.otherFunctions->end())
    return isReal(address.str()) ? functions_.at(address.str()) : Function{};
  if (other->numaNode)
    function.numaNode = other->numaNode < 0 ? release_.nodeOfUnplacedDevices : *other->numaNode;
  return function;
}

MergeElement& MergeFiller::place(MergeElement& root, const std::string& address,
                                 const Function& function) const {
  if (auto* listed = root.find(Tag::Pci, Key::BusId, address)) return *listed;
  auto& parent = function.parent != nullptr
                     ? place(root, function.parent->address, functionOf(*function.parent))
                     : cpuOf(root, function.numaNode);
  auto& pci = parent.append(Tag::Pci);
  pci.set(Key::BusId, address);
  const auto later = std::ranges::find_if(parent.children, [&](const auto& sibling) {
    return sibling->get(Key::BusId) > std::string_view(address);
  });
  if (later != parent.children.end()) std::rotate(later, parent.children.end() - 1, parent.children.end());
  return pci;
}

MergeElement& MergeFiller::cpuOf(MergeElement& root, std::int64_t numaNode) const {
  if (auto* listed = root.find(Tag::Cpu, Key::NumaId, std::to_string(numaNode))) return *listed;
  auto& cpu = root.append(Tag::Cpu);
  stampHost(cpu);
  cpu.set(Key::NumaId, std::to_string(numaNode));
  return cpu;
}

void MergeFiller::stampHost(MergeElement& cpu) const {
  if (release_.readsHostHash) cpu.set(Key::HostHash, kHashOfThisHost);
}

void MergeFiller::fillBranch(MergeElement& pci) const {
  auto* element = &pci;
  for (; element->tag == Tag::Pci; element = element->parent) {
    element->isFilled = true;
    if (const auto real = functions_.find(element->get(Key::BusId).value_or("")); real != functions_.end())
      fillWith(*element, statementsOf(real->second.facts));
    element->fill(Key::LinkSpeed, "");
    element->fill(Key::LinkWidth, "0");
  }
  fillCpu(*element);
}

void MergeFiller::fillCpu(MergeElement& cpu) const {
  cpu.isFilled = true;
  const auto& nodes = machine_.numaNodes;
  const auto real =
      std::ranges::find(nodes, readInteger(cpu.get(Key::NumaId).value_or("")), &NumaNode::number);
  if (real != nodes.end() && real->cpus) cpu.fill(Key::Affinity, real->cpus->mask());
  if (release_.writesEmptyAffinity) cpu.fill(Key::Affinity, "");
  // A library always learns what CPU it runs on, even where a capture does not tell.
  const auto model = nodes.empty() ? CpuModel{} : nodes.front().cpu;
  cpu.fill(Key::Arch, model.arch.value_or("unknown"));
  if (model.arch.value_or("x86_64") != "x86_64") return;
  cpu.fill(Key::Vendor, model.vendor.value_or("unknown"));
  if (cpu.get(Key::FamilyId)) return;
  cpu.set(Key::FamilyId,
          std::to_string(familyIdFor(release_, static_cast<std::uint16_t>(model.family.value_or(0)))));
  cpu.set(Key::ModelId, std::to_string(model.model.value_or(0)));
}

void MergeFiller::fillGpu(MergeElement& root, std::size_t rank, Findings& findings) const {
  const auto& device = *gpus_[rank];
  auto& pci = place(root, device.address, functionOf(device));
  fillBranch(pci);
  pci.fill(Key::Class, "0x03");
  auto& gpu = pci.findOrAppend(Tag::Gpu);
  gpu.isFilled = true;
  const auto facts = device.accelerator.value_or(Accelerator{});
  const auto position = static_cast<std::int64_t>(rank);
  gpu.fill(Key::Dev,
           std::to_string(release_.devFollowsBusOrder ? position : facts.statedNumber.value_or(position)));
  if (readInteger(*gpu.get(Key::Dev)) == -1) return;
  gpu.unset(Key::MloPart);
  fillWith(gpu, statementsOf(facts, device.kind));
  gpu.set(Key::Rank, std::to_string(rank));
  gpu.fill(Key::Sm, "0");
  if (release_.readsGcn) {
    gpu.fill(Key::Gcn, "");
    gpu.fill(Key::Arch, "0");
  }
  gpu.fill(Key::Gdr, "1");
  gpu.set(Key::Keep, "1");
  if (const auto* source = sourceOfLinks(gpu, rank, findings)) addLinks(root, gpu, *source);
  classifyLinks(gpu, findings);
}

/// RCCL asks for the links of the GPU that `dev` counts to among those that it sees, whichever that is.
const Device* MergeFiller::sourceOfLinks(const MergeElement& gpu, std::size_t rank,
                                         Findings& findings) const {
  const auto dev = static_cast<std::size_t>(readInteger(*gpu.get(Key::Dev)));
  const bool asksForLinks = release_.addsMissingGpuLinks || gpu.child(release_.gpuLink) == nullptr;
  if (!release_.devFollowsBusOrder || dev == rank) return gpus_[rank];
  const auto* source = dev < gpus_.size() ? gpus_[dev] : nullptr;
  auto& finding =
      findings
          .add(Rule::DevPinned, spanOf(gpu, Key::Dev),
               "dev=\"{}\" on {} is not its place among the {} that a job sees here, which is {}",
               *gpu.get(Key::Dev), describe(machine_, *gpus_[rank]), counted(gpus_.size(), "GPU"), rank)
          .as(Severity::Warning, LoadResult::Loads)
          .advise("remove every GPU's dev, or use a template");
  if (!asksForLinks) {
    if (release_.standing == Standing::Run) {
      finding.note("{} chooses the GPU's NICs by it", release_.title);
    } else {
      finding.note("RCCL 2.21 misreads or crashes on this, and 2.26 does not; {} is only assumed not to",
                   release_.title);
    }
    return gpus_[rank];
  }
  if (source != nullptr) {
    finding.note("{} gives it the links of {}", release_.title, describe(machine_, *source));
  } else if (dev == gpus_.size()) {
    finding.as(Severity::Error, LoadResult::Crashes)
        .note("{} reads past its list of GPUs, and crashes", release_.title);
  } else {
    finding.note("{} detects no links for it", release_.title);
  }
  return source;
}

void MergeFiller::addLinks(MergeElement& root, MergeElement& gpu, const Device& source) const {
  const bool detectsPeers = release_.addsMissingGpuLinks || gpu.child(release_.gpuLink) == nullptr;
  const bool detectsC2c = release_.readsC2c && gpu.child(Tag::C2c) == nullptr;
  const auto add = [&](Tag tag, const Statements& statements) {
    const auto target = std::ranges::find(statements, Key::Target, &Statement::key);
    if (target != statements.end() && gpu.find(tag, Key::Target, target->value) != nullptr) return;
    auto& link = gpu.append(tag);
    for (const auto& [key, text] : statements) link.set(key, text);
  };
  if (source.accelerator) {
    const bool hasLinks = readInteger(*gpu.get(Key::Sm)) >= release_.leastSmWithLinks;
    for (const auto& link : source.accelerator->links) {
      const bool isC2c = link.technology == LinkTechnology::C2c;
      if (isC2c ? detectsC2c : detectsPeers && hasLinks)
        add(isC2c ? Tag::C2c : release_.gpuLink, statementsOf(machine_, link));
    }
    return;
  }
  // No driver has told of this GPU's links, so they are taken to answer those that the file leads to it.
  std::vector<Statements> answers;
  root.forEach([&](const MergeElement& link) {
    if (link.tag != release_.gpuLink || link.get(Key::Target) != source.address) return;
    answers.push_back({{Key::Target, std::string(link.parent->parent->get(Key::BusId).value_or(""))},
                       {Key::Count, std::string(link.get(Key::Count).value_or("1"))}});
  });
  for (const auto& answer : detectsPeers ? answers : std::vector<Statements>()) add(release_.gpuLink, answer);
}

void MergeFiller::classifyLinks(MergeElement& gpu, Findings& findings) const {
  for (const auto& link : gpu.children) {
    if (link->tag != release_.gpuLink || link->get(Key::TClass)) continue;
    if (link->source != nullptr && !release_.classifiesListedLinks) continue;
    const auto target = link->get(Key::Target);
    if (!target) {
      findings
          .add(Rule::AttributeMissing, link->span,
               "this link has neither tclass nor target, which crashes {}", release_.title)
          .as(Severity::Error, LoadResult::Crashes);
    }
    const auto real = functions_.find(target.value_or(""));
    const auto classCode =
        real != functions_.end() ? real->second.facts.ids.classCode.value_or(kGpuClass) : kGpuSwitchClass;
    link->set(Key::TClass, fmt::format("{:#08x}", classCode));
  }
}

MergeElement& MergeFiller::fillNet(MergeElement& root, const PluginNet& net, std::size_t number) const {
  auto* element = root.find(Tag::Net, Key::Name, net.name);
  if (element == nullptr) {
    auto* holder = root.child(Tag::Cpu);
    if (net.address) {
      holder = &place(root, net.address->str(), functionBeside(*machine_.deviceOf(*net.port), *net.address));
      fillBranch(*holder);
      holder->fill(Key::Class, "0x02");
    } else if (holder == nullptr) {
      holder = &cpuOf(root, 0);
      fillCpu(*holder);
    }
    element = &holder->findOrAppend(Tag::Nic).append(Tag::Net);
    element->set(Key::Name, net.name);
  } else if (release_.fillsAboveNamedNets) {
    fillBranch(*element->parent->parent);
  }
  element->isFilled = true;
  element->set(Key::Dev, std::to_string(number));
  element->unset(Key::Net);
  element->unset(Key::State);
  if (net.megabits) element->fill(Key::Speed, std::to_string(*net.megabits));
  element->fill(Key::Port, std::to_string(net.portNumber));
  element->fill(Key::Guid, fmt::format("{:#x}", net.port->guid.value_or(number)));
  const bool hasGpuDirect = net.port->gpuDirect.value_or(
      net.portNumber != 0 && release_.sees(machine_.peerMemory.value_or(PeerMemory::AsClient)));
  element->fill(Key::Gdr, hasGpuDirect ? "1" : "0");
  element->set(Key::Keep, "1");
  return *element;
}

}  // namespace topo
