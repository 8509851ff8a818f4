#include "topo/network/inputs.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include "topo/base/text.hpp"
#include "topo/fleet/host_names.hpp"
#include "topo/network/dump_reader.hpp"
#include "topo/network/lldp.hpp"

namespace topo {
namespace {

/// Names the forms that people send in place of those that are read.
void refuseOtherNetworkForms(const std::string& name, std::string_view text) {
  constexpr std::size_t kHead = 8192;
  const auto start = trimmed(withoutUtf8Mark(text.substr(0, kHead)));
  if (start.starts_with('{') || contains(start, "<system") || contains(start, "<topology") ||
      contains(start, "\"topo-"))
    return;
  const auto refuseIf = [&](bool holds, std::string_view form, std::string_view command) {
    if (holds) throw Error("{}: this is {}; give the output of `{}`", name, form, command);
  };
  refuseIf(contains(start, "] ==("), "the output of iblinkinfo, which does not tell switches from adapters",
           "ibnetdiscover");
  refuseIf(contains(start, ": 0x") && contains(start, " ports ") &&
               contains(start, " lid ") != contains(start, " devid "),
           "a list of nodes without their cables, as from ibhosts, ibswitches or `ibnetdiscover -l`",
           "ibnetdiscover");
  refuseIf(contains(start, "Physical state:") || contains(start, "phys state:"),
           "the state of one host's ports", "ibnetdiscover");
  refuseIf(contains(start, "LLDP neighbors:"), "lldpctl's plain form", "lldpctl -f json0");
  refuseIf(contains(start, "lldp.") && contains(start, ".chassis."), "lldpctl's keyvalue form",
           "lldpctl -f json0");
  refuseIf(contains(start, "<lldp "), "lldpctl's XML", "lldpctl -f json0");
}

class NetworkSorter : public HostVisitor {
 public:
  explicit NetworkSorter(Catalogue& catalogue) : catalogue_(catalogue) {}

  Taken take(const OpenedNode& node) override {
    Remarks ignored;
    return catalogue_.fileWithPorts(node.inventory(ignored));
  }

  Taken takeDocument(const std::string& name, std::string text) override {
    if (!isLldpJson(text)) return HostVisitor::takeDocument(name, std::move(text));
    auto neighbours = readLldpJson(name, text);
    const std::lock_guard lock(mutex_);
    reports_.push_back(std::move(neighbours));
    return {.ticket = static_cast<Ticket>(reports_.size() - 1), .systemName = "", .isNode = false};
  }

  bool takeWholeFile(NodeText& input) override {
    constexpr std::size_t kChunk = kMebibyte / 4;
    refuseOtherNetworkForms(input.file.name(), input.text);
    if (!isFabricDump(input.text)) return false;
    DumpReader reader(input.file.name());
    reader.feed(input.text);
    input.text.resize(kChunk);
    while (const auto got = input.file.read(input.text.data(), kChunk)) reader.feed({input.text.data(), got});
    auto dump = reader.finish();
    const std::lock_guard lock(mutex_);
    dumps_.emplace(input.file.name(), std::move(dump));
    return true;
  }

  NetworkEvidence finish(const std::vector<HostList::Host>& reporters) {
    NetworkEvidence evidence;
    for (auto& [name, dump] : dumps_) {
      evidence.wiring.add(std::move(dump.wiring), name);
      if (dump.discoveryErrors > 0)
        evidence.gaps.push_back(
            {Gap::Kind::Damaged, "what did not answer ibnetdiscover",
             fmt::format("{} has {} of its errors", name, counted(dump.discoveryErrors, "line"))});
    }
    addLldp(reporters, evidence);
    evidence.wiring.derive();
    return evidence;
  }

 private:
  void addLldp(const std::vector<HostList::Host>& reporters, NetworkEvidence& evidence) {
    std::map<std::string, Ticket> ticketOf;
    for (const auto& host : reporters) ticketOf.emplace(host.name, host.ticket);
    std::vector<LldpHost> hosts;
    hosts.reserve(ticketOf.size());
    for (const auto& [name, ticket] : ticketOf) hosts.push_back({name, std::move(reports_[ticket])});
    auto wiring = wiringOf(hosts);
    for (const auto& unit : wiring.units) ticketOf.erase(unit.host);
    if (!ticketOf.empty())
      evidence.gaps.push_back(
          {Gap::Kind::Source, "the cables",
           "lldpctl has heard no switch; LLDP may be off there, or kept by the NIC's firmware", true,
           keysOf(ticketOf)});
    if (!wiring.units.empty())
      evidence.gaps.push_back({Gap::Kind::Form, "the uplinks and the rates on Ethernet",
                               "a host's LLDP shows only the far ends of its own cables"});
    evidence.wiring.add(std::move(wiring), "lldpctl");
  }

  Catalogue& catalogue_;
  std::mutex mutex_;
  std::map<std::string, FabricDump> dumps_;
  std::deque<std::vector<LldpNeighbour>> reports_;  ///< by ticket
};

/// `lldp/gpu1.json` and `hosts/gpu1.json` are of one host, so each kind is named as if it had come alone.
void nameWithinKind(std::vector<HostList::Host>& hosts) {
  PathList names;
  for (const auto& host : hosts) names.add(host.name);
  auto shorter = hostNamesFor(names);
  for (std::size_t index = 0; index < hosts.size(); ++index) hosts[index].name = std::move(shorter[index]);
}

}  // namespace

NetworkEvidence readNetwork(const std::vector<std::string>& operands, Fleet& fleet, Remarks& remarks) {
  NetworkSorter sorter(fleet.catalogue);
  readHosts(fleet, operands, sorter, [](std::size_t /*count*/) {});
  remarks.insert(remarks.end(), fleet.remarks.begin(), fleet.remarks.end());
  nameWithinKind(fleet.hosts);
  nameWithinKind(fleet.others);
  auto evidence = sorter.finish(fleet.others);
  evidence.unreadable = fleet.unreadable;
  return evidence;
}

void requireWiring(const NetworkEvidence& evidence, const std::string& firstOperand) {
  if (!evidence.wiring.units.empty()) return;
  if (!evidence.unreadable.empty()) throw Error("{}", evidence.unreadable.front().message());
  if (!evidence.gaps.empty()) throw Error("{}: {}", inputName(firstOperand), evidence.gaps.front().why);
  throw Error(
      "{}: a node does not show its cables; add the output of `ibnetdiscover`, or of `lldpctl -f json0` on "
      "each host",
      inputName(firstOperand));
}

}  // namespace topo
