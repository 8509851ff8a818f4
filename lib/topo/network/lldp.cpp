#include "topo/network/lldp.hpp"

#include <algorithm>
#include <map>
#include <set>
#include "topo/base/json_input.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

// `json0` wraps every value in a list, and every text in an object. `json` does so only where it must.

std::vector<JsonValue> everyOne(const JsonValue& holder, std::string_view key) {
  const auto found = holder.find(key);
  return !found || found->isList() ? holder.items(key) : std::vector{*found};
}

std::optional<JsonValue> firstOne(const JsonValue& holder, std::string_view key) {
  const auto all = everyOne(holder, key);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

std::string textOfFirst(const JsonValue& holder, std::string_view key) {
  auto found = firstOne(holder, key);
  if (found && !found->isText()) found = found->find("value");
  return found ? std::string(found->text()) : "";
}

/// `json` makes a key of the name of an interface or a chassis. `ownKey` is one that the thing itself has.
std::vector<std::pair<std::string, JsonValue>> withNames(const JsonValue& value, std::string_view ownKey) {
  if (value.find(ownKey)) return {{textOfFirst(value, "name"), value}};
  std::vector<std::pair<std::string, JsonValue>> named;
  for (const auto& [name, member] : value.members()) named.emplace_back(name, member);
  return named;
}

/// An id may be an address or an index, with the name that people know in the description.
std::string portNameIn(const JsonValue& port) {
  const auto id = firstOne(port, "id");
  auto idText = textOfFirst(port, "id");
  auto description = textOfFirst(port, "descr");
  const auto type = id && !id->isText() ? textOfFirst(*id, "type") : "";
  const bool isName = type == "ifname" || (type == "local" && !std::ranges::all_of(idText, isDigit));
  return isName || description.empty() ? idText : description;
}

LldpNeighbour neighbourOf(std::string interface, const JsonValue& heard) {
  if (heard.find("status"))
    heard.refuse("", "describes this host's own interface; run `lldpctl -f json0` for its neighbours");
  const auto chassisEntry = firstOne(heard, "chassis");
  const auto chassis = chassisEntry ? withNames(*chassisEntry, "id") : decltype(withNames(heard, "")){};
  const auto port = firstOne(heard, "port");
  if (chassis.empty()) heard.refuse("chassis", "is missing");
  if (!port) heard.refuse("port", "is missing");
  const auto& [name, facts] = chassis.front();
  LldpNeighbour neighbour{.interface = std::move(interface),
                          .chassis = lowerCase(textOfFirst(facts, "id")),
                          .name = name,
                          .port = portNameIn(*port)};
  if (neighbour.chassis.empty()) facts.refuse("id", "is missing");
  if (neighbour.interface.empty()) heard.refuse("name", "is missing");
  for (const auto& capability : everyOne(facts, "capability")) {
    const auto type = textOfFirst(capability, "type");
    const auto isOn = capability.find("enabled");
    neighbour.forwards = neighbour.forwards || ((type == "Bridge" || type == "Router") && isOn &&
                                                (isOn->isText() || isOn->truth()));
  }
  return neighbour;
}

/// A chassis is the host's own if two of its interfaces hear each other through it.
void dropOwnChassis(std::vector<LldpNeighbour>& neighbours) {
  std::set<std::tuple<std::string, std::string, std::string>> heard;
  for (const auto& each : neighbours) heard.emplace(each.chassis, each.interface, each.port);
  std::set<std::string> own;
  for (const auto& [chassis, interface, port] : heard) {
    if (interface != port && heard.contains({chassis, port, interface})) own.insert(chassis);
  }
  std::erase_if(neighbours, [&](const LldpNeighbour& each) { return own.contains(each.chassis); });
}

/// The chassis that are named as one of the hosts is. One that many hear is a switch whose own report was
/// given.
std::set<std::string_view> chassisOfHosts(const std::vector<LldpHost>& hosts) {
  constexpr std::size_t kMostHearingAHost = 2;
  std::set<std::string_view> names;
  for (const auto& host : hosts) names.insert(withoutDomain(host.name));
  std::map<std::string_view, std::set<const LldpHost*>> hearers;
  for (const auto& host : hosts) {
    for (const auto& each : host.neighbours) {
      if (names.contains(withoutDomain(each.name))) hearers[each.chassis].insert(&host);
    }
  }
  std::set<std::string_view> chassis;
  for (const auto& [id, heardBy] : hearers) {
    if (heardBy.size() <= kMostHearingAHost) chassis.insert(id);
  }
  return chassis;
}

}  // namespace

bool isLldpJson(std::string_view text) {
  text = trimmed(withoutUtf8Mark(text));
  return text.starts_with('{') && trimmed(text.substr(1)).starts_with("\"lldp");
}

std::vector<LldpNeighbour> readLldpJson(const std::string& name, const std::string& text) {
  const JsonFile file(name, text);
  std::vector<LldpNeighbour> neighbours;
  for (const auto& report : everyOne(file.root("report of lldpctl"), "lldp")) {
    for (const auto& entry : everyOne(report, "interface")) {
      for (auto& [interface, heard] : withNames(entry, "via"))
        neighbours.push_back(neighbourOf(std::move(interface), heard));
    }
  }
  dropOwnChassis(neighbours);
  return neighbours;
}

Wiring wiringOf(const std::vector<LldpHost>& hosts) {
  const auto ofHosts = chassisOfHosts(hosts);
  Wiring wiring;
  std::map<std::string_view, UnitId> switchWith;
  for (const auto& host : hosts) {
    std::map<std::string_view, const LldpNeighbour*> heardOn;
    for (const auto& each : host.neighbours) {
      if (ofHosts.contains(each.chassis)) continue;
      auto& best = heardOn[each.interface];
      if (best == nullptr || (each.forwards && !best->forwards)) best = &each;
    }
    for (const auto& [interface, heard] : heardOn) {
      const auto [leaf, isNew] = switchWith.try_emplace(heard->chassis, wiring.units.size());
      if (isNew) wiring.units.push_back({.address = heard->chassis, .description = heard->name});
      wiring.cables.push_back(
          {.near = {static_cast<UnitId>(wiring.units.size()), 1}, .far = {leaf->second, 0, heard->port}});
      wiring.units.push_back({.kind = Unit::Kind::Adapter,
                              .port = 1,
                              .description = host.name + ' ' + heard->interface,
                              .host = host.name,
                              .device = heard->interface});
    }
  }
  return wiring;
}

std::string_view withoutDomain(std::string_view host) {
  const auto first = host.substr(0, host.find('.'));
  return std::ranges::all_of(first, isDigit) ? host : first;
}

}  // namespace topo
