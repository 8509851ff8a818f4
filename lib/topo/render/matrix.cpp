#include "topo/render/matrix.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/render/captions.hpp"
#include "topo/render/marks.hpp"

namespace topo {
namespace {

/// One row or column of the matrix: a device, or on a large node a run of devices that are alike.
struct Heading {
  std::vector<const PathMatrix::Endpoint*> members;
  std::string label;

  const PathMatrix::Endpoint& first() const { return *members.front(); }
};

Ink inkOf(PathType type) {
  if (type == PathType::Dis) return Ink::Red;
  if (type <= PathType::C2c) return Ink::Green;
  return type < PathType::Phb ? Ink::Cyan : type == PathType::Phb ? Ink::Yellow : Ink::Dim;
}

/// The node with each link's maximum lowered to what it runs at; nothing if that changes none.
std::optional<Inventory> withCurrentLinks(const Inventory& node) {
  if (std::ranges::none_of(node.devices, &Device::hasTrainedLow)) return std::nullopt;
  auto lowered = node;
  for (auto& device : lowered.devices) device.maximumLink = device.currentLink();
  return lowered;
}

class MatrixPrinter {
 public:
  MatrixPrinter(const PathMatrix& matrix, const Style& style)
      : matrix_(matrix), node_(matrix.inventory()), marks_(node_), style_(style) {}

  std::string print() {
    if (matrix_.accelerators().empty())
      return fmt::format("No GPU, so no paths; the topology has {}.\n",
                         counted(matrix_.nets().size(), "net"));
    const auto rows = acceleratorHeadings();
    auto columns = rows;
    for (std::size_t i = 0; i < matrix_.nets().size(); ++i)
      columns.push_back({{&matrix_.nets()[i]}, fmt::format("NIC{}", i)});

    // Blocks of columns that fit a terminal: all in one if they do, else accelerators apart from nets.
    constexpr std::size_t kMostColumns = 17;
    std::string out;
    for (std::size_t start = 0; start < columns.size();) {
      const auto limit = columns.size() > kMostColumns && start < rows.size() ? rows.size() : columns.size();
      const auto end = limit - start <= kMostColumns ? limit : start + kMostColumns - 1;
      out += block(rows, std::span(columns).subspan(start, end - start)) + '\n';
      start = end;
    }
    return out + places(rows) + '\n' + netList() + faultList() +
           legend(rows.size() < matrix_.accelerators().size());
  }

 private:
  /// Whether every other device sees the two alike, as it does the partitions of one GPU.
  bool areAlike(const PathMatrix::Endpoint& a, const PathMatrix::Endpoint& b) const {
    const auto sameFor = [&](const PathMatrix::Endpoint& other) {
      return &other == &a || &other == &b || matrix_.between(a, other).type == matrix_.between(b, other).type;
    };
    return a.device->physical == b.device->physical && b.device->number == *a.device->number + 1 &&
           std::all_of(matrix_.accelerators().begin(), matrix_.accelerators().end(), sameFor) &&
           std::all_of(matrix_.nets().begin(), matrix_.nets().end(), sameFor);
  }

  std::vector<Heading> acceleratorHeadings() const {
    constexpr std::size_t kMostUnfolded = 16;
    std::vector<Heading> headings;
    for (const auto& device : matrix_.accelerators()) {
      if (matrix_.accelerators().size() > kMostUnfolded && !headings.empty() &&
          areAlike(*headings.back().members.back(), device)) {
        headings.back().members.push_back(&device);
        headings.back().label = fmt::format("{}-{}", headings.back().first().label, *device.device->number);
      } else {
        headings.push_back({{&device}, device.label});
      }
    }
    return headings;
  }

  Table::Cell cell(const Heading& row, const Heading& column) {
    if (&row.first() == column.members.back()) return {"X", Ink::Dim};
    const auto type = matrix_.between(row.first(), *column.members.back()).type;
    const auto name = matrix_.typeName(row.first(), type);
    seen_.emplace(type, name);
    const auto& from = *row.first().device;
    const auto* to = column.members.back()->port == nullptr ? column.members.back()->device : nullptr;
    const auto count = type == PathType::Nvl && to != nullptr ? linksBetween(node_, from, *to) : 0;
    showsCounts_ = showsCounts_ || count > 0;
    const bool isFault = to != nullptr && lacksLink(from, *to);
    const bool isStaged = goesThroughHostMemory(row.first(), *column.members.back());
    showsStaging_ = showsStaging_ || isStaged;
    return {fmt::format("{}{}{}{}", name, count > 0 ? std::to_string(count) : "", isStaged ? "*" : "",
                        isFault ? "!" : ""),
            isFault ? Ink::Red : inkOf(type)};
  }

  bool goesThroughHostMemory(const PathMatrix::Endpoint& from, const PathMatrix::Endpoint& to) const {
    return matrix_.stage() == PathStage::AfterPolicy && matrix_.node(from).kind == NodeKind::Gpu &&
           matrix_.node(to).kind == NodeKind::Gpu &&
           matrix_.policy().transportBetween(from.node, to.node) == Transport::HostMemory;
  }

  bool lacksLink(const Device& from, const Device& to) const {
    if (!to.computes() || from.physical == to.physical ||
        !(marks_.isShortOfLinks(from) || marks_.isShortOfLinks(to)))
      return false;
    const auto isOf = [&](const Marks::DevicePair& pair) {
      return std::minmax(pair.first->index, pair.second->index) == std::minmax(from.physical, to.physical);
    };
    const bool isSwitched = tallyLinks(node_, from).toSwitch + tallyLinks(node_, to).toSwitch > 0;
    return isSwitched || std::ranges::any_of(marks_.missingLinks(), isOf);
  }

  std::string block(const std::vector<Heading>& rows, std::span<const Heading> columns) {
    Table table;
    std::vector<Table::Cell> header{{""}};
    for (const auto& column : columns) header.push_back({column.label, Ink::Bold});
    table.add(std::move(header));
    for (const auto& row : rows) {
      std::vector<Table::Cell> cells{{row.label, Ink::Bold}};
      for (const auto& column : columns) cells.push_back(cell(row, column));
      table.add(std::move(cells));
    }
    return table.str(style_);
  }

  /// The first cells of a row of a list: its label, the host if there are several, the bus id and the NUMA
  /// node.
  std::vector<Table::Cell> placeOf(std::string label, const PathMatrix::Endpoint& endpoint) const {
    const auto& numaNode = matrix_.numaNodeOf(endpoint);
    std::vector<Table::Cell> cells{{std::move(label), Ink::Bold}};
    if (node_.hosts.size() > 1)
      cells.push_back({fmt::format("{:#x}", node_.hosts[numaNode.host].hash.value_or(0))});
    const auto* device = endpoint.device;
    cells.push_back({device == nullptr       ? "-"
                     : device->isPartition() ? node_.devices[device->physical].address
                                             : device->address});
    cells.push_back({numaNode.number ? std::to_string(*numaNode.number) : "-"});
    return cells;
  }

  std::vector<Table::Cell> listHeader(const std::vector<std::string>& lastColumns) const {
    std::vector<Table::Cell> cells{{""}};
    if (node_.hosts.size() > 1) cells.push_back({"Host", Ink::Bold});
    for (const char* title : {"Bus id", "NUMA"}) cells.push_back({title, Ink::Bold});
    for (const auto& title : lastColumns) cells.push_back({title, Ink::Bold});
    return cells;
  }

  std::string partitionCell(const Heading& row) const {
    const auto& physical = node_.devices[row.first().device->physical];
    if (!physical.isPartition()) return "";
    const auto count = row.members.size();
    auto text = count < physical.functionCount ? fmt::format("{} of {}", count, physical.functionCount)
                                               : std::to_string(count);
    if (physical.computeMode) text += ", " + *physical.computeMode;
    const auto renderNodeOf = [](const PathMatrix::Endpoint* each) {
      return each->device->accelerator ? each->device->accelerator->renderNode : std::nullopt;
    };
    const auto first = renderNodeOf(row.members.front());
    const auto last = renderNodeOf(row.members.back());
    if (!first || last != *first + std::ssize(row.members) - 1) return text;
    return fmt::format("{}, {}{}", text, renderNodeText(*row.first().device),
                       count > 1 ? fmt::format("-{}", *last) : "");
  }

  std::string places(const std::vector<Heading>& rows) const {
    const auto asItRuns = withCurrentLinks(node_);
    const auto& release = matrix_.paths().release();
    const auto current = asItRuns ? std::make_unique<PathMatrix>(*asItRuns, fabricOf(*asItRuns, release),
                                                                 release, matrix_.stage())
                                  : nullptr;
    const bool hasPartitions = std::ranges::any_of(node_.devices, &Device::isPartition);
    Table table;
    table.add(hasPartitions ? listHeader({"CPUs", "Nearest NICs", "Partitions"})
                            : listHeader({"CPUs", "Nearest NICs"}));
    for (const auto& row : rows) {
      auto cells = placeOf(row.label, row.first());
      const auto& cpus = matrix_.numaNodeOf(row.first()).cpus;
      cells.push_back({cpus ? cpus->list() : "-"});
      cells.push_back({nearestText(row.first(), current.get())});
      cells.push_back({partitionCell(row)});
      table.add(std::move(cells));
    }
    return table.str(style_);
  }

  std::string nearestText(const PathMatrix::Endpoint& accelerator, const PathMatrix* current) const {
    const auto nearest = matrix_.nearestNets(accelerator);
    if (nearest.empty()) return "-";
    std::vector<std::string> names;
    names.reserve(nearest.size());
    for (const auto* net : nearest) names.push_back(net->label);
    const auto path = matrix_.between(accelerator, *nearest.front());
    // A NIC whose ports are left to detection goes by its bus id, which is twice as long as a name.
    const std::size_t mostNamed = nearest.front()->port != nullptr ? 4 : 2;
    return fmt::format("{} ({}, {})", listed(names, mostNamed), nameOf(path.type),
                       bandwidthText(accelerator, *nearest.front(), current));
  }

  /// `current` has the links as they run now, if any is below its maximum.
  std::string bandwidthText(const PathMatrix::Endpoint& accelerator, const PathMatrix::Endpoint& net,
                            const PathMatrix* current) const {
    const auto isUnknown = [](const Device* device) {
      return device != nullptr && !device->maximumLink.generation;
    };
    const auto most = matrix_.between(accelerator, net).bandwidth;
    if (isUnknown(accelerator.device) || isUnknown(net.device)) return "speed unknown";
    auto text = (matrix_.node(net).asNet().isSpeedKnown ? "" : "at most ") + formatNumber(most);
    const auto* from = current != nullptr ? current->endpointOf(*accelerator.device) : nullptr;
    if (from == nullptr) return text + " GB/s";
    const auto to = std::ranges::find_if(current->nets(), [&](const auto& each) {
      return each.label == net.label && current->numaNodeOf(each).host == matrix_.numaNodeOf(net).host;
    });
    const auto now = to != current->nets().end() ? current->between(*from, *to).bandwidth : most;
    return text + (now < most ? ", now " + formatNumber(now) : "") + " GB/s";
  }

  std::string faultList() const {
    std::string out;
    for (const auto& sentence : marks_.sentences()) out += style_(Ink::Red, "! " + sentence) + '\n';
    for (const auto& gpu : matrix_.accelerators()) {
      if (const auto* direct = matrix_.inventory().dataDirectPathOf(*gpu.device);
          direct != nullptr && direct->ports.empty())
        out += fmt::format("{} also reaches its ConnectX-8 by the Data Direct path {}, without the CPU.\n",
                           gpu.label, printable(direct->address));
    }
    return out.empty() ? out : out + '\n';
  }

  std::string netList() const {
    if (matrix_.nets().empty()) return "";
    Table table;
    table.add(listHeader({"Name", "Speed"}));
    for (std::size_t i = 0; i < matrix_.nets().size(); ++i) {
      const auto& net = matrix_.nets()[i];
      auto cells = placeOf(fmt::format("NIC{}", i), net);
      const auto speed = net.port != nullptr ? marks_.port(*net.port) : Caption{"speed unknown"};
      cells.push_back({net.port != nullptr ? net.label : "-"});
      cells.push_back({speed.text, speed.isFault ? Ink::Red : Ink::Plain});
      table.add(std::move(cells));
    }
    return table.str(style_) + '\n';
  }

  std::string legend(bool folded) const {
    Table table;
    table.add({{"X", Ink::Dim}, {"the device itself"}});
    for (const auto& [type, name] : seen_)
      table.add({{std::string(name), inkOf(type)}, {std::string(meaningOf(type))}});
    auto out =
        fmt::format("{} as {} computes them:\n{}",
                    matrix_.stage() == PathStage::AfterPolicy ? "Paths after policy," : "Hardware paths",
                    matrix_.paths().release().title, table.str(style_));
    if (showsStaging_)
      out += fmt::format("* {} will not use peer-to-peer between these GPUs, but host memory.\n",
                         matrix_.paths().release().title);
    if (showsCounts_) out += "A number after a type counts the links.\n";
    if (folded)
      out += "A range stands for the partitions of one GPU; its diagonal is the path between two of them.\n";
    const auto isBare = [](const PathMatrix::Endpoint& accelerator) {
      return !accelerator.device->accelerator;
    };
    if (std::ranges::any_of(matrix_.accelerators(), isBare))
      out +=
          "GPU links are left to detection where only a GPU's place is known, so a job may find better paths "
          "between GPUs.\n";
    return out;
  }

  const PathMatrix& matrix_;
  const Inventory& node_;
  Marks marks_;
  const Style& style_;
  bool showsCounts_ = false;
  bool showsStaging_ = false;
  std::set<std::pair<PathType, std::string_view>> seen_;
};

}  // namespace

std::string renderMatrix(const PathMatrix& matrix, const Style& style) {
  return MatrixPrinter(matrix, style).print();
}

}  // namespace topo
