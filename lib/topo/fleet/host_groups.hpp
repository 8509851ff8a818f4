#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace topo {

template <class Key, class Host>
struct KeyedHosts {
  const Key* key;
  std::vector<Host> hosts{};
};

/// Hosts by something that they have in common. Every command that says a thing once for many hosts groups
/// them with this. Findings are grouped by their typed key.
template <class Key, class Host = std::string>
class HostGroups {
 public:
  using Group = KeyedHosts<Key, Host>;

  HostGroups() = default;
  HostGroups(HostGroups&&) noexcept = default;
  HostGroups& operator=(HostGroups&&) noexcept = default;

  /// Returns the group's index. Groups count from 0 in the order in which they are first named.
  std::size_t indexOf(Key key) {
    const auto [entry, isNew] = indices_.try_emplace(std::move(key), groups_.size());
    if (isNew) groups_.push_back({&entry->first});
    return entry->second;
  }
  std::size_t add(Key key, Host host) {
    const auto index = indexOf(std::move(key));
    groups_[index].hosts.push_back(std::move(host));
    return index;
  }
  std::size_t addAll(Key key, const std::vector<Host>& hosts) {
    const auto index = indexOf(std::move(key));
    groups_[index].hosts.insert(groups_[index].hosts.end(), hosts.begin(), hosts.end());
    return index;
  }

  auto begin() const { return groups_.begin(); }
  auto end() const { return groups_.end(); }
  std::size_t size() const { return groups_.size(); }
  const Group& operator[](std::size_t index) const { return groups_[index]; }

  /// Calls `take` with each group's key and hosts, in the order of the indices, and keeps none.
  void handOver(const auto& take) {
    for (auto& group : std::exchange(groups_, {}))
      take(std::move(indices_.extract(*group.key).key()), std::move(group.hosts));
  }

  /// The largest; of equals, the one with the greatest key. There must be a group.
  const Group& commonest() const {
    return *std::ranges::max_element(groups_, [](const Group& a, const Group& b) {
      return a.hosts.size() != b.hosts.size() ? a.hosts.size() < b.hosts.size() : *a.key < *b.key;
    });
  }

 private:
  std::map<Key, std::size_t> indices_;
  std::vector<Group> groups_;
};

}  // namespace topo
