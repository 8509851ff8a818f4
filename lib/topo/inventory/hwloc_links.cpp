#include "topo/inventory/hwloc_links.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/inventory/hwloc_objects.hpp"

namespace topo {
namespace {

/// MB/s between objects, row by row.
struct BandwidthMatrix {
  std::vector<pugi::xml_node> objects{};  ///< PCI devices; empty for any other object
  std::vector<std::int64_t> values{};

  std::int64_t at(std::size_t from, std::size_t to) const {
    return from == to ? 0 : values[from * objects.size() + to];
  }
};

/// A matrix names an operating system's device or a PCI one by its `gp_index`.
std::map<std::string_view, pugi::xml_node> pciDevicesByIndex(const Document& file) {
  std::map<std::string_view, pugi::xml_node> devices;
  for (const auto pci : objectsBelow(file.root(), "PCIDev")) {
    devices[textOf(pci, "gp_index")] = pci;
    for (const auto own : pci.children("object")) devices[textOf(own, "gp_index")] = pci;
  }
  return devices;
}

std::optional<BandwidthMatrix> readMatrix(const Document& file, std::string_view name) {
  const auto element = file.root().find_child([&](pugi::xml_node each) {
    return std::string_view(each.name()).starts_with("distances2") && textOf(each, "name") == name;
  });
  if (!element) return std::nullopt;
  auto devices = pciDevicesByIndex(file);
  BandwidthMatrix matrix;
  for (const auto indexes : element.children("indexes")) {
    for (const auto index : split(indexes.child_value(), kWhitespace))
      matrix.objects.push_back(devices[index.substr(index.find(':') + 1)]);
  }
  for (const auto values : element.children("u64values")) {
    for (const auto text : split(values.child_value(), kWhitespace)) {
      const auto value = parseInteger<std::uint32_t>(text);
      if (!value)
        throw Error("{}: \"{}\" in the matrix {} is not a number of MB/s", placeOf(values, file), text, name);
      matrix.values.push_back(*value);
    }
  }
  if (matrix.values.size() != matrix.objects.size() * matrix.objects.size())
    throw Error("{}: the matrix {} has {} for {}", placeOf(element, file), name,
                counted(matrix.values.size(), "value"), counted(matrix.objects.size(), "object"));
  return matrix;
}

/// MB/s of one NVLink, which the matrix does not state. No GPU has more than 18 links.
std::int64_t nvlinkRateOf(const BandwidthMatrix& matrix, const std::vector<Device*>& gpus) {
  constexpr std::int64_t kFirstGeneration = 20000;
  constexpr std::int64_t kUsual = 25000;
  constexpr std::int64_t kMostLinks = 18;
  std::int64_t most = 0;
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    std::int64_t total = 0;
    for (std::size_t to = 0; gpus[from] != nullptr && to < gpus.size(); ++to) {
      if (matrix.at(from, to) % kUsual != 0) return kFirstGeneration;
      total += matrix.at(from, to);
    }
    most = std::max(most, total);
  }
  return most > kMostLinks * kUsual ? 2 * kUsual : kUsual;
}

/// The slowest connection is taken to be a single link.
std::int64_t xgmiRateOf(const BandwidthMatrix& matrix) {
  auto least = INT64_MAX;
  for (std::size_t from = 0; from < matrix.objects.size(); ++from) {
    for (std::size_t to = 0; to < matrix.objects.size(); ++to) {
      if (matrix.at(from, to) > 0) least = std::min(least, matrix.at(from, to));
    }
  }
  return least;
}

std::vector<Device*> gpusOf(const BandwidthMatrix& matrix, Inventory& node) {
  std::vector<Device*> gpus;
  gpus.reserve(matrix.objects.size());
  for (const auto object : matrix.objects) {
    const auto* device = node.deviceAt(BusId::parse(textOf(object, "pci_busid")));
    gpus.push_back(device != nullptr && device->accelerator ? &node.devices[device->index] : nullptr);
  }
  return gpus;
}

void addLinks(const BandwidthMatrix& matrix, const std::vector<Device*>& gpus, LinkTechnology technology,
              std::int64_t rate) {
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    if (gpus[from] == nullptr) continue;
    gpus[from]->availability = Availability::Usual;
    for (std::size_t to = 0; to < gpus.size(); ++to) {
      if (matrix.at(from, to) == 0) continue;
      const auto end = gpus[to] != nullptr ? FarEnd::Peer : matrix.objects[to] ? FarEnd::Switch : FarEnd::Cpu;
      gpus[from]->accelerator->links.push_back(
          {technology, end, BusId::parse(textOf(matrix.objects[to], "pci_busid")),
           std::max<std::int64_t>(1, (matrix.at(from, to) + rate / 2) / rate)});
    }
  }
}

/// Older releases of hwloc write one constant for every pair of a hive, linked or not.
bool addXgmiLinks(BandwidthMatrix matrix, const std::optional<BandwidthMatrix>& hops, Inventory& node) {
  constexpr std::int64_t kPlaceholder = 100000;
  for (std::size_t i = 0; hops && hops->objects == matrix.objects && i < matrix.values.size(); ++i) {
    if (hops->values[i] > 1) matrix.values[i] = 0;
  }
  const auto rate = xgmiRateOf(matrix);
  if (rate != kPlaceholder) addLinks(matrix, gpusOf(matrix, node), LinkTechnology::Xgmi, rate);
  return rate != kPlaceholder;
}

}  // namespace

void addHwlocLinks(const Document& file, Inventory& node, Remarks& remarks) {
  for (auto& device : node.devices) {
    if (device.accelerator) device.availability = Availability::Unknown;
  }
  if (const auto matrix = readMatrix(file, "NVLinkBandwidth")) {
    const auto gpus = gpusOf(*matrix, node);
    addLinks(*matrix, gpus, LinkTechnology::Nvlink, nvlinkRateOf(*matrix, gpus));
  }
  const auto xgmi = readMatrix(file, "XGMIBandwidth");
  const bool hasPlaceholders = xgmi && !addXgmiLinks(*xgmi, readMatrix(file, "XGMIHops"), node);
  if (std::ranges::count(node.devices, Availability::Unknown, &Device::availability) == 0) return;
  remarks.push_back(fmt::format("{}: the GPUs' links are unknown: {}", file.source().name(),
                                hasPlaceholders
                                    ? "its XGMI matrix has the same placeholder for every pair"
                                    : "hwloc states them only if it was built with the vendor's library"));
}

}  // namespace topo
