#pragma once

#include <algorithm>
#include <map>
#include <optional>

namespace topo {

/// Fewer than this agree by chance.
inline constexpr std::size_t kQuorum = 3;

/// The network has no plan, so what is right is what most of its like have.
template <class Value>
class Ballot {
 public:
  struct Winner {
    Value value;
    std::size_t votes;
    std::size_t voters;
  };

  void add(const Value& value, std::size_t votes = 1) {
    votes_[value] += votes;
    voters_ += votes;
  }
  std::size_t voters() const { return voters_; }
  const std::map<Value, std::size_t>& votes() const { return votes_; }

  /// Of equals, the least value. Nothing if nobody has voted.
  std::optional<Winner> commonest() const {
    const auto best = std::ranges::max_element(votes_, {}, [](const auto& entry) { return entry.second; });
    if (best == votes_.end()) return std::nullopt;
    return Winner{best->first, best->second, voters_};
  }
  /// The value of a quorum that is over half of all.
  std::optional<Winner> majority() const {
    auto best = commonest();
    return best && best->votes >= kQuorum && 2 * best->votes > voters_ ? best : std::nullopt;
  }
  /// The value of a quorum that is at least two thirds of all.
  std::optional<Winner> twoThirds() const {
    auto best = majority();
    return best && 3 * best->votes >= 2 * voters_ ? best : std::nullopt;
  }

 private:
  std::map<Value, std::size_t> votes_;
  std::size_t voters_ = 0;
};

}  // namespace topo
