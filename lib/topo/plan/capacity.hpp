#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "topo/plan/search_space.hpp"

namespace topo {

/// What is left of each link while channels are stacked on it. Amounts are whole MB/s, so that taking one and
/// giving it back is exact.
class Capacity {
 public:
  using Amount = std::int32_t;
  /// What a transfer at one speed takes of a link, by tariff.
  using Price = std::vector<Amount>;

  explicit Capacity(const SearchSpace& space) {
    left_.reserve(space.linkBandwidths.size());
    for (const double bandwidth : space.linkBandwidths) left_.push_back(amountOf(bandwidth));
  }

  static Price priceOf(double speed, const SearchSpace& space) {
    Price price(space.tariffs.size());
    for (std::size_t tariff = 0; tariff < price.size(); ++tariff) {
      for (std::size_t share = 0; share < std::tuple_size_v<Tariff>; ++share)
        price[tariff] += space.tariffs[tariff][share] *
                         amountOf(speed * factorOf(static_cast<Charge::Share>(share), space.release()));
    }
    return price;
  }

  bool fits(const Route& route, const Price& price) const {
    for (const auto& toll : route.tolls) {  // NOLINT(readability-use-anyofallof): the search's hottest loop
      if (left_[toll.link] < price[toll.tariff]) return false;
    }
    return true;
  }
  /// Returns a fingerprint of what it has taken. Those of transfers add up to the same if their loads do.
  std::uint64_t take(const Route& route, const Price& price) {
    std::uint64_t fingerprint = 0;
    for (const auto& toll : route.tolls) {
      const auto amount = price[toll.tariff];
      left_[toll.link] -= amount;
      fingerprint += toll.weight * static_cast<std::uint64_t>(amount);
    }
    return fingerprint;
  }
  void giveBack(const Route& route, const Price& price) {
    for (const auto& toll : route.tolls) left_[toll.link] += price[toll.tariff];
  }

  /// How often a toll can still be paid.
  std::int64_t roomFor(const Route::Toll& toll, const Price& price) const {
    return left_[toll.link] / std::max(price[toll.tariff], 1);
  }
  /// In whole GB/s.
  Amount leftOf(std::uint32_t link) const { return left_[link] / kPerGigabyte; }

 private:
  static constexpr Amount kPerGigabyte = 1000;
  /// No search can use up more than this of a link.
  static constexpr double kMostGigabytes = 1e6;
  static Amount amountOf(double gigabytes) {
    return static_cast<Amount>(std::lround(std::clamp(gigabytes, 0.0, kMostGigabytes) * kPerGigabyte));
  }

  std::vector<Amount> left_;
};

}  // namespace topo
