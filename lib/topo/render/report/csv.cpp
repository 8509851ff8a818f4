#include "topo/render/report/csv.hpp"

#include <fmt/ranges.h>

#include "topo/base/text.hpp"
#include "topo/render/report/host_rows.hpp"

namespace topo {
namespace {

/// An apostrophe goes before what would start a formula. Where the comma is the decimal mark, a spreadsheet
/// starts a new cell at each semicolon, even between quotes.
std::string csvCell(std::string_view text) {
  constexpr std::string_view kFormulaStarts = "=+-@";
  std::string cell;
  bool isAtStart = true;
  for (const char c : printable(text)) {
    if (isAtStart && kFormulaStarts.find(c) != std::string_view::npos) cell += '\'';
    isAtStart = c == ';' || (isAtStart && (c == ' ' || c == '"'));
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csvList(const std::vector<std::string>& items) {
  return csvCell(fmt::format("{}", fmt::join(items, " | ")));
}

/// The devices that the findings are about, their serial numbers and their slots, each in the same order.
std::string faultyDeviceCells(const HostRow& row) {
  const auto orUnknown = [](const std::string& value) { return value.empty() ? "unknown" : value; };
  std::vector<std::string> devices;
  std::vector<std::string> serials;
  std::vector<std::string> slots;
  for (const auto& device : row.faultyDevices()) {
    devices.push_back(device.id.str());
    serials.push_back(orUnknown(device.serial));
    slots.push_back(orUnknown(device.slot));
  }
  return fmt::format("{},{},{}", csvList(devices), csvList(serials), csvList(slots));
}

std::string nameplateCells(const HostNameplates& plates) {
  std::vector<std::string> devices;
  devices.reserve(plates.devices.size());
  for (const auto& [id, slot, serial] : plates.devices)
    devices.push_back(id.str() + (serial.empty() ? "" : " serial " + serial) +
                      (slot.empty() ? "" : " slot " + slot));
  return fmt::format("{},{},{}", csvCell(plates.model), csvCell(plates.serial), csvList(devices));
}

}  // namespace

std::string renderHostsAsCsv(const FleetHealth& health) {
  std::vector<std::string> designs;
  designs.reserve(health.designs.size());
  for (const auto& design : health.designs) designs.push_back(csvCell(design.name + ": " + describe(design)));
  std::string out =
      "host,verdict,coverage,design,findings,devices,serials,slots,host_model,host_serial,all_devices\n";
  for (const auto& row : hostRowsOf(health)) {
    const bool wasRead = row.outcome != nullptr;
    out += fmt::format("{},{},{},{},{},{},{}\n", csvCell(row.name), nameOf(row.verdict()),
                       nameOf(wasRead ? row.outcome->summary.coverage : Coverage::Failed),
                       wasRead ? designs[row.outcome->design] : "", csvList(row.findingTexts()),
                       faultyDeviceCells(row), wasRead ? nameplateCells(*row.nameplates) : ",,");
  }
  return out;
}

}  // namespace topo
