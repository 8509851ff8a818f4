#include "topo/guest/device_map.hpp"

#include <algorithm>
#include <set>

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// Digits with a colon or a dot between them: meant for a bus id, whether or not it is one.
bool looksLikeBusId(std::string_view word) {
  return word.size() >= 5 && contains(word, ":") && word.find_first_of(kDigits) < 2 &&
         word.find_first_of(":.") != word.find_last_of(":.");
}

}  // namespace

DeviceMap parseDeviceMap(const std::string& name, std::string_view text) {
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  if (contains(text, std::string_view("\0", 1))) throw Error("{}:1: not plain text; save it as UTF-8", name);
  DeviceMap map;
  std::set<BusId> hosts;
  std::set<BusId> guests;
  bool guestFirst = false;
  const char ending = contains(text, "\n") ? '\n' : '\r';
  for (int number = 1; !text.empty(); ++number) {
    auto line = text.substr(0, text.find(ending));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, std::min(line.find('#'), line.find("//")));
    const auto words = split(line, " \t\r,;|=>\"'-");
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
      const auto header = lowerCase(line);
      if (contains(header, "host"))
        guestFirst = header.find(contains(header, "guest") ? "guest" : "vm") < header.find("host");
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
