#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "topo/plan/search_space.hpp"

namespace topo {

/// What is left of each link while channels are stacked on it. Amounts are whole MB/s, so that taking one and
/// giving it back is exact.
class Capacity {
 public:
  /// What a transfer at one speed takes of a link, by its share.
  using Price = std::array<std::int64_t, 3>;

  explicit Capacity(const SearchSpace& space) {
    left_.reserve(space.linkBandwidths.size());
    for (const double bandwidth : space.linkBandwidths) left_.push_back(amountOf(bandwidth));
  }

  static Price priceOf(double speed, const Release& release) {
    Price price{};
    for (std::size_t share = 0; share < price.size(); ++share)
      price[share] = amountOf(speed * factorOf(static_cast<Charge::Share>(share), release));
    return price;
  }

  /// A quick test that ignores that a route may cross a link twice.
  bool mayFit(const Route& route, const Price& price) const {
    for (const auto& toll : route.tolls) {  // NOLINT(readability-use-anyofallof): the search's hottest loop
      if (left_[toll.link] < price[static_cast<std::size_t>(toll.share)]) return false;
    }
    return true;
  }

  /// Takes nothing unless every link of the route has enough.
  bool take(const Route& route, const Price& price) {
    for (auto toll = route.tolls.begin(); toll != route.tolls.end(); ++toll) {
      const auto amount = price[static_cast<std::size_t>(toll->share)];
      if (left_[toll->link] < amount) {
        giveBack({route.tolls.begin(), toll}, price);
        return false;
      }
      left_[toll->link] -= amount;
    }
    return true;
  }

  void giveBack(std::span<const Route::Toll> tolls, const Price& price) {
    for (const auto& toll : tolls) left_[toll.link] += price[static_cast<std::size_t>(toll.share)];
  }

  /// In whole GB/s.
  std::int64_t leftOf(std::uint32_t link) const { return left_[link] / kPerGigabyte; }

 private:
  static constexpr std::int64_t kPerGigabyte = 1000;

  static std::int64_t amountOf(double gigabytes) { return std::llround(gigabytes * kPerGigabyte); }

  std::vector<std::int64_t> left_;
};

}  // namespace topo
