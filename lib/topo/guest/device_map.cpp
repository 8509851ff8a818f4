#include "topo/guest/device_map.hpp"

#include <algorithm>
#include <set>

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/lookalikes.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// A digit before a colon, and then a dot or another colon: meant for a bus id, whether or not it is one.
bool looksLikeBusId(std::string_view word) {
  const auto first = word.find(':');
  const auto last = word.find_last_of(":.");
  return first != std::string_view::npos && first > 0 && last > first && hexDigit(word[first - 1]) >= 0;
}

enum class ColumnOrder : std::uint8_t { HostFirst, GuestFirst };

/// A header names the host and the guest in columns of their own. A title that speaks of both is none.
std::optional<ColumnOrder> orderInHeader(std::string_view line) {
  const auto lower = lowerCase(line);
  auto columns = split(lower, ",;|\t>");
  if (columns.size() < 2) {
    columns = split(lower, " \r");
    const auto isProse = [](std::string_view word) {
      return std::ranges::count(std::array{"on", "of", "for", "in", "from", "at"}, word) > 0;
    };
    if (std::ranges::any_of(columns, isProse)) return std::nullopt;
  }
  const auto namesGuest = [](std::string_view column) {
    return contains(column, "guest") || contains(column, "vm");
  };
  const auto guest = std::ranges::find_if(columns, namesGuest);
  const auto host = std::ranges::find_if(
      columns, [&](std::string_view column) { return contains(column, "host") && !namesGuest(column); });
  if (guest == columns.end() || host == columns.end()) return std::nullopt;
  return guest < host ? ColumnOrder::GuestFirst : ColumnOrder::HostFirst;
}

}  // namespace

DeviceMap parseDeviceMap(const std::string& name, std::string_view text) {
  text = withoutUtf8Mark(text);
  if (contains(text, std::string_view("\0", 1))) throw Error("{}:1: not plain text; save it as UTF-8", name);
  DeviceMap map;
  std::set<BusId> hosts;
  std::set<BusId> guests;
  bool guestFirst = false;
  const char ending = contains(text, "\n") ? '\n' : '\r';
  for (int number = 1; !text.empty(); ++number) {
    const auto line = takeUpTo(text, ending);
    const auto plain = withoutLookalikes(line.substr(0, std::min(line.find('#'), line.find("//"))));
    const auto words = split(plain, " \t\r,;|=>\"'-");
    std::vector<BusId> ids;
    const auto place = fmt::format("{}:{}", name, number);
    for (const auto word : words) {
      if (const auto id = BusId::parseTyped(word)) {
        ids.push_back(*id);
      } else if (looksLikeBusId(word)) {
        throw Error("{}: \"{}\" is not a bus id of the form 0000:21:00.0", place, word.substr(0, 40));
      }
    }
    if (ids.empty() && (map.empty() || words.empty())) {
      if (const auto order = orderInHeader(plain)) guestFirst = order == ColumnOrder::GuestFirst;
      continue;
    }
    if (ids.size() != 2)
      throw Error("{}: expected two bus ids, the host's and the guest's, and found {}", place, ids.size());
    map.push_back({ids[guestFirst ? 1 : 0], ids[guestFirst ? 0 : 1], place});
    if (!hosts.insert(map.back().host).second)
      throw Error("{}: the host's {} is paired twice", place, map.back().host.str());
    if (!guests.insert(map.back().guest).second)
      throw Error("{}: the guest's {} is paired twice", place, map.back().guest.str());
  }
  if (map.empty()) throw Error("{}:1: no line holds two bus ids", name);
  return map;
}

DeviceMap readDeviceMap(const std::string& path) {
  InputFile file(path);
  return parseDeviceMap(file.name(), file.readAll(kMebibyte));
}

}  // namespace topo
