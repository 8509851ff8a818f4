#include "topo/diff/wording.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/measures.hpp"
#include "topo/inventory/names.hpp"

namespace topo {
namespace {

std::string nameWithPorts(const Part& part) {
  return part.ports.empty() ? part.name : fmt::format("{} ({})", part.name, part.ports);
}

std::string listedParts(const Parts& parts, std::size_t most = 4) {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const auto& part : parts) names.push_back(nameWithPorts(part));
  return listed(names, most);
}

std::string nodeText(std::int64_t number) {
  return number < 0 ? "no NUMA node" : fmt::format("NUMA node {}", number);
}

/// `parts` are the devices that came or went with `subject`, or else the switches, if only those did.
std::string presenceMessage(const Part& subject, const Parts& parts, std::string_view state) {
  const auto* verb = parts.size() > 1 ? "are" : "is";
  if (subject.deviceKind != DeviceKind::Switch)
    return fmt::format("{} {} {}", listedParts(parts, 2), verb, state);
  if (!parts.empty() && parts.front() == subject)
    return fmt::format("{} {} {}, while the devices below {} are on both hosts", listedParts(parts), verb,
                       state, parts.size() > 1 ? "them" : "it");
  return fmt::format("{} is {}{}{}", subject.name, state, parts.empty() ? "" : ", with ",
                     listedParts(parts, 8));
}

std::string nodeChangeText(const Place& before, const Place& after) {
  return fmt::format("on {} instead of {}", nodeText(*after.numaNode),
                     *before.numaNode < 0 || *after.numaNode < 0 ? nodeText(*before.numaNode)
                                                                 : std::to_string(*before.numaNode));
}

std::string movedMessage(const Part& subject, const Place& before, const Place& after) {
  auto text = nameWithPorts(subject) + " moved";
  if (after.address) text += " to " + *after.address;
  if (after.under)
    text += fmt::format(": it is under {} instead of {}", after.under->name, before.under->name);
  return after.numaNode ? text + ", " + nodeChangeText(before, after) : text;
}

std::string linksMessage(const Part& subject, const LinkCounts& before, const LinkCounts& after) {
  const auto total = [](const LinkCounts& counts) {
    std::int64_t sum = 0;
    for (const auto& [end, count] : counts.byFarEnd) sum += count;
    return sum;
  };
  Parts ends;
  for (const auto& [end, count] : after.byFarEnd) ends.push_back(end);
  return fmt::format("{} has {} to {} instead of {}{}", subject.name,
                     countedLinks(total(after), after.technology), listedParts(ends, 8), total(before),
                     total(before) == total(after) ? ", spread differently" : "");
}

std::string modelMessage(const Part& subject, const ModelTraits& before, const ModelTraits& after) {
  std::vector<std::string> changes;
  for (const auto& [trait, value] : after) {
    auto words = trait;
    std::ranges::replace(words, '_', ' ');
    changes.push_back(fmt::format("{} {} instead of {}", words, value, before.at(trait)));
  }
  return fmt::format("{} is another model: {}", subject.name, listed(changes));
}

std::string nodesMessage(const Part& subject, const std::vector<std::int64_t>& before,
                         const std::vector<std::int64_t>& after) {
  const auto numbers = [](const std::vector<std::int64_t>& nodes) {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const auto node : nodes) names.push_back(std::to_string(node));
    return names.empty() ? "none" : listed(names, 8);
  };
  return fmt::format("{}{} became {}: {} instead of {}", counted(before.size(), "NUMA node"), subject.name,
                     after.size(), numbers(after), numbers(before));
}

struct ConsequenceWording {
  DifferenceKind kind;

  std::string operator()(const NearestNicChanged& change) const {
    const auto& [accelerator, was, is] = change;
    if (was.type == is.type)
      return fmt::format("{}'s path to its nearest NIC goes from {} to {} GB/s", accelerator,
                         formatNumber(was.bandwidth), formatNumber(is.bandwidth));
    return fmt::format("{}'s nearest NIC goes from {} to {} ({} instead of {})", accelerator,
                       nameOf(was.type), nameOf(is.type), meaningOf(is.type), meaningOf(was.type));
  }
  std::string operator()(const PortRenamed& rename) const {
    return fmt::format("{} is now called {}", rename.before, rename.after);
  }
  std::string operator()(const IsBeside& beside) const {
    return "it is the NIC beside " + beside.accelerator;
  }
  std::string operator()(GpuMayBeIdle /*idle*/) const {
    return kind == DifferenceKind::LinkSpeed
               ? "an idle GPU can also report a low speed, so check it under load"
               : "an idle GPU lowers its link's speed";
  }
};

template <class T>
const T& was(const Difference& difference) {
  return std::get<T>(difference.before);
}

template <class T>
const T& is(const Difference& difference) {
  return std::get<T>(difference.after);
}

std::string linkMessage(const Difference& difference, std::string_view verb) {
  return fmt::format("{} {} {} instead of {}", difference.subject.name, verb,
                     linkWithBandwidth(is<PcieLink>(difference)),
                     linkWithBandwidth(was<PcieLink>(difference)));
}

std::string driverMessage(const Difference& difference) {
  if (difference.subject.kind == Part::Kind::Node)
    return "no GPU or net is described: it is a template, or no driver answered";
  return difference.subject.name + (is<bool>(difference) ? " has a driver, which it lacks on the reference"
                                                         : " is on the bus, but no driver describes it");
}

std::string subjectsOf(const Difference& difference) {
  Parts subjects{difference.subject};
  subjects.insert(subjects.end(), difference.alike.begin(), difference.alike.end());
  return listedParts(subjects, 3);
}

std::string gatheredMessage(const Difference& difference, std::string_view ofOne,
                            std::string_view ofSeveral) {
  return fmt::format("{} {} {} instead of {}", subjectsOf(difference),
                     difference.alike.empty() ? ofOne : ofSeveral, is<std::string>(difference),
                     was<std::string>(difference));
}

std::string bondMessage(const Difference& difference) {
  if (difference.subject.kind == Part::Kind::Port)
    return fmt::format("the bond of {} has {} up instead of {}", difference.subject.name,
                       counted(is<std::int64_t>(difference), "member"), was<std::int64_t>(difference));
  return difference.subject.name + (is<bool>(difference) ? " is in a bond, unlike the reference's"
                                                         : " is not in a bond, unlike the reference's");
}

/// One host's counts are compared as numbers, and two hosts' only by whether there are any.
std::string errorsMessage(const Difference& difference, const std::string& counter, std::string_view noun) {
  if (const auto* count = std::get_if<std::int64_t>(&difference.after))
    return fmt::format("{} has counted {}, up from {}", counter, counted(*count, noun),
                       was<std::int64_t>(difference));
  return is<bool>(difference) ? fmt::format("{} has counted {}s, and the reference's none", counter, noun)
                              : fmt::format("{} has counted no {}, unlike the reference's", counter, noun);
}

std::string measureMessage(const Difference& difference, const Measure& measure) {
  const auto subjects = difference.subject.kind == Part::Kind::Node ? "the host" : subjectsOf(difference);
  if (measure.unit == Measure::Unit::Presence)
    return fmt::format("{} {} {}{}, unlike the reference", subjects,
                       difference.alike.empty() ? "has" : "have", is<bool>(difference) ? "its " : "no ",
                       measure.noun);
  if (measure.unit == Measure::Unit::OnOff)
    return fmt::format("{} is {}, unlike on the reference", measure.noun,
                       is<bool>(difference) ? "on" : "off");
  const auto textOf = [&](const Compared& value) {
    const auto* amount = std::get_if<std::int64_t>(&value);
    return amount != nullptr ? amountText(measure, *amount) : std::get<std::string>(value);
  };
  return fmt::format("the {} of {} is {} instead of {}", measure.noun, subjects, textOf(difference.after),
                     textOf(difference.before));
}

std::string numaMessage(const Difference& difference) {
  using Numbers = std::vector<std::int64_t>;
  if (difference.subject.kind == Part::Kind::Node)
    return nodesMessage(difference.subject, was<Numbers>(difference), is<Numbers>(difference));
  return fmt::format("{} is {}{}{}", nameWithPorts(difference.subject),
                     nodeChangeText(was<Place>(difference), is<Place>(difference)),
                     difference.behind.empty() ? "" : ", with ", listedParts(difference.behind));
}

}  // namespace

std::string messageOf(const Difference& difference) {
  using enum DifferenceKind;
  const auto& subject = difference.subject;
  switch (difference.kind) {
    case Missing: return presenceMessage(subject, was<Parts>(difference), "missing");
    case Added: return presenceMessage(subject, is<Parts>(difference), "added");
    case Moved: return movedMessage(subject, was<Place>(difference), is<Place>(difference));
    case Driver: return driverMessage(difference);
    case LinkSpeed:
    case LinkWidth: return linkMessage(difference, "is at");
    case CurrentSpeed:
    case CurrentWidth: return linkMessage(difference, "now runs at");
    case GpuLinks: return linksMessage(subject, was<LinkCounts>(difference), is<LinkCounts>(difference));
    case GpuModel:
    case NicModel: return modelMessage(subject, was<ModelTraits>(difference), is<ModelTraits>(difference));
    case NicSpeed:
      return fmt::format("{} runs at {} instead of {}", subject.name,
                         netSpeedText(is<std::int64_t>(difference)),
                         netSpeedText(was<std::int64_t>(difference)));
    case NicState:
      return subject.name + (is<bool>(difference) ? " is up, where the reference's is down" : " is down");
    case NicName:
      return fmt::format(
          "{} is named {} instead of {}",
          difference.device ? describeDevice(DeviceKind::Nic, difference.device->str()) : subject.name,
          is<std::string>(difference), was<std::string>(difference));
    case Firmware: return gatheredMessage(difference, "has firmware", "have firmware");
    case Mode: return gatheredMessage(difference, "is in mode", "are in mode");
    case LinkLayer: return gatheredMessage(difference, "is", "are");
    case LinkRate:
      return fmt::format("the slowest link of {} carries {} GB/s instead of {}", subjectsOf(difference),
                         formatNumber(static_cast<double>(is<std::int64_t>(difference)) / 1000),
                         formatNumber(static_cast<double>(was<std::int64_t>(difference)) / 1000));
    case Acs: return "ACS on " + gatheredMessage(difference, "is", "is");
    case Iommu: return "the IOMMU of " + gatheredMessage(difference, "is", "is");
    case Bond: return bondMessage(difference);
    case Visibility:
      return fmt::format("{} {} {}", subjectsOf(difference), difference.alike.empty() ? "is" : "are",
                         is<bool>(difference) ? "visible here, and not on the reference"
                                              : "on the bus, but not visible here");
    case BusIds:
      return fmt::format("the bus ids of {} have shifted: {} is {} on the reference",
                         counted(is<Parts>(difference).size(), "device"), is<Parts>(difference).front().name,
                         was<Parts>(difference).front().id);
    case Replaced:
      return fmt::format("{} has been replaced: its id is {} instead of {}", subject.name,
                         is<std::string>(difference), was<std::string>(difference));
    case Gdr:
      if (subject.kind == Part::Kind::Node)
        return is<bool>(difference)
                   ? "GPUDirect RDMA is on, where the reference shows no peer-memory module"
                   : "GPUDirect RDMA is lost, unless DMA-BUF gives it: no peer-memory module shows";
      return fmt::format("GPUDirect RDMA is {} for {}", is<bool>(difference) ? "on" : "off", subject.name);
    case Numa: return numaMessage(difference);
    case Affinity:
      return fmt::format("{} has CPUs {} instead of {}", subject.name, is<CpuSet>(difference).list(),
                         was<CpuSet>(difference).list());
    case CpuModel:
      return fmt::format("the CPU is {} instead of {}", describe(is<topo::CpuModel>(difference)),
                         describe(was<topo::CpuModel>(difference)));
    case Lost:
      return subject.name + (is<bool>(difference) ? " is lost: it no longer answers"
                                                  : " answers, where the reference's is lost");
    case Recovery:
      return subject.name + (is<bool>(difference) ? " needs a recovery, says its driver"
                                                  : " needs no recovery, unlike the reference's");
    case LinksUp:
      return fmt::format("{} has {} up instead of {}", subject.name,
                         counted(is<std::int64_t>(difference), "link"), was<std::int64_t>(difference));
    case Fabric: return "the fabric state of " + gatheredMessage(difference, "is", "is");
    case NvlinkDomain: return gatheredMessage(difference, "is in", "are in");
    case P2p:
      return fmt::format("peer-to-peer support is {} for {}", is<bool>(difference) ? "on" : "off",
                         subjectsOf(difference));
    case PortAccess:
      return subjectsOf(difference) +
             (is<bool>(difference) ? " can be opened, unlike on the reference" : " cannot be opened");
    case MemoryErrors: return errorsMessage(difference, subject.name, "uncorrected memory error");
    case BusErrors: return errorsMessage(difference, "the PCIe link of " + subject.name, "uncorrected error");
    case BlockErrors:
      return errorsMessage(difference, "outside its memory, " + subject.name, "uncorrected error");
    case Wear: {
      const auto& wear = is<topo::Wear>(difference);
      return fmt::format("{} has counted {}{}, up from {}", subject.name, counted(wear.count, wear.noun),
                         wear.place(), was<topo::Wear>(difference).count);
    }
    case PortErrors:
      return subject.name + (is<bool>(difference) ? " has filled an error counter"
                                                  : " has no full error counter, unlike the reference's");
    case Library:
      return fmt::format("the installed library is {} instead of {}", is<std::string>(difference),
                         was<std::string>(difference));
    case Kernel:
      return fmt::format("the kernel is {} instead of {}", is<std::string>(difference),
                         was<std::string>(difference));
    case Cores:
      return fmt::format("the host has {} instead of {}", is<std::string>(difference),
                         was<std::string>(difference));
    case Guest:
      return is<bool>(difference) ? "the host is a virtual machine, unlike the reference"
                                  : "the host is no virtual machine, unlike the reference";
    case DriverName: return gatheredMessage(difference, "has the driver", "have the driver");
    case OtherPorts:
      return fmt::format("{} has {} that no library is offered, instead of {}", subject.name,
                         counted(is<std::int64_t>(difference), "port"), was<std::int64_t>(difference));
    case UnknownAccelerators:
      return fmt::format("the host has {} of a vendor that topo does not know, instead of {}",
                         counted(is<std::int64_t>(difference), "accelerator"), was<std::int64_t>(difference));
    case Order: break;
    default: return measureMessage(difference, infoOf(difference.kind).measure);
  }
  const auto& order = is<Parts>(difference);
  return fmt::format("the devices under {} are in a different order: {} comes before {}", subject.name,
                     nameWithPorts(order[0]), nameWithPorts(order[1]));
}

std::vector<std::string> consequencesOf(const Difference& difference) {
  std::vector<std::string> sentences;
  sentences.reserve(difference.consequences.size() + 1);
  for (const auto& consequence : difference.consequences)
    sentences.push_back(std::visit(ConsequenceWording{difference.kind}, consequence));
  if (difference.kind == DifferenceKind::NicName)
    sentences.emplace_back("the layout is the same, but one NCCL_IB_HCA list cannot serve both hosts");
  if (difference.kind == DifferenceKind::BusIds)
    sentences.emplace_back(
        "the layout is the same, but a template that the hosts share does not fit this one");
  if (difference.kind == DifferenceKind::Order)
    sentences.emplace_back(
        "the hardware is the same, but the library's search follows this order and may find other rings");
  return sentences;
}

}  // namespace topo
