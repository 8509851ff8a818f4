#include "topo/render/path_tables.hpp"

#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"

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

class MatrixPrinter {
 public:
  MatrixPrinter(const PathMatrix& matrix, const Style& style) : matrix_(matrix), style_(style) {}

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
    return out + places(rows) + '\n' + netList() + legend(rows.size() < matrix_.accelerators().size());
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
    return {std::string(name), inkOf(type)};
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

  std::vector<Table::Cell> placeOf(const PathMatrix::Endpoint& endpoint) const {
    const auto& inventory = matrix_.inventory();
    const auto node =
        (endpoint.device != nullptr ? inventory.nodeOf(*endpoint.device) : inventory.nodeOf(*endpoint.port))
            .number;
    return {{endpoint.device != nullptr ? endpoint.device->address : "-"},
            {node ? std::to_string(*node) : "-"}};
  }

  std::string places(const std::vector<Heading>& rows) const {
    Table table;
    table.add(
        {{""}, {"Bus id", Ink::Bold}, {"NUMA", Ink::Bold}, {"CPUs", Ink::Bold}, {"Nearest NICs", Ink::Bold}});
    for (const auto& row : rows) {
      auto cells = placeOf(row.first());
      cells.insert(cells.begin(), {row.label, Ink::Bold});
      const auto& cpus = matrix_.inventory().nodeOf(*row.first().device).cpus;
      cells.push_back({cpus ? cpus->list() : "-"});
      cells.push_back({nearestText(row.first())});
      table.add(std::move(cells));
    }
    return table.str(style_);
  }

  std::string nearestText(const PathMatrix::Endpoint& accelerator) const {
    const auto nearest = matrix_.nearestNets(accelerator);
    if (nearest.empty()) return "-";
    std::vector<std::string> names;
    names.reserve(nearest.size());
    for (const auto* net : nearest) names.push_back(net->label);
    const auto path = matrix_.between(accelerator, *nearest.front());
    return fmt::format("{} ({}, {} GB/s)", listed(names), nameOf(path.type), formatNumber(path.bandwidth));
  }

  std::string netList() const {
    if (matrix_.nets().empty()) return "";
    Table table;
    table.add({{""}, {"Bus id", Ink::Bold}, {"NUMA", Ink::Bold}, {"Name", Ink::Bold}, {"Speed", Ink::Bold}});
    for (std::size_t i = 0; i < matrix_.nets().size(); ++i) {
      const auto& net = matrix_.nets()[i];
      auto cells = placeOf(net);
      cells.insert(cells.begin(), {fmt::format("NIC{}", i), Ink::Bold});
      cells.push_back({net.port != nullptr ? net.label : "-"});
      const auto speed = net.port != nullptr ? net.port->megabits : std::nullopt;
      cells.push_back({speed > 0 ? netSpeedText(*speed) : "-"});
      table.add(std::move(cells));
    }
    return table.str(style_) + '\n';
  }

  std::string legend(bool folded) const {
    Table table;
    table.add({{"X", Ink::Dim}, {"the device itself"}});
    for (const auto& [type, name] : seen_)
      table.add({{std::string(name), inkOf(type)}, {std::string(meaningOf(type))}});
    return fmt::format(
        "{} as {} computes them:\n{}{}",
        matrix_.stage() == PathStage::AfterPolicy ? "Paths after the default policy," : "Hardware paths",
        matrix_.paths().release().title, table.str(style_),
        folded
            ? "A range stands for the partitions of one GPU; its diagonal is the path between two of them.\n"
            : "");
  }

  const PathMatrix& matrix_;
  const Style& style_;
  std::set<std::pair<PathType, std::string_view>> seen_;
};

}  // namespace

std::string renderPaths(const PathMatrix& matrix) {
  std::vector<std::pair<const PathMatrix::Endpoint*, std::string>> targets;
  for (const auto* group : {&matrix.accelerators(), &matrix.nets()}) {
    for (const auto& endpoint : *group)
      targets.emplace_back(&endpoint,
                           printable(endpoint.port != nullptr ? endpoint.label : endpoint.device->address));
  }
  std::string out = "from\tto\ttype\tbandwidth\n";
  for (const auto& [from, fromName] : std::span(targets).first(matrix.accelerators().size())) {
    for (const auto& [to, toName] : targets) {
      if (to == from) continue;
      const auto path = matrix.between(*from, *to);
      out += fmt::format("{}\t{}\t{}\t{:g}\n", fromName, toName, matrix.typeName(*from, path.type),
                         path.bandwidth);
    }
  }
  return out;
}

std::string renderMatrix(const PathMatrix& matrix, const Style& style) {
  return MatrixPrinter(matrix, style).print();
}

}  // namespace topo
