#pragma once

#include <map>
#include <vector>

#include "topo/fabric/policy.hpp"
#include "topo/loader/graphs.hpp"

namespace topo {

/// A transfer that a channel makes.
struct Transfer {
  NodeId from;
  NodeId to;
  double speed;
};

/// The shape and speeds of a graph's channels.
struct ChannelShape {
  GraphPattern pattern;
  double speedIntra;
  double speedInter;
};

/// The transfers of one channel, whose stops are its GPUs in order and either no nets or its entry and exit.
std::vector<Transfer> transfersOf(const ChannelShape& shape, const std::vector<NodeId>& stops,
                                  const Fabric& fabric);

/// What a transfer takes of one link, for each GB/s of its own.
struct Charge {
  enum class Share : std::uint8_t {
    Whole,
    Surcharged,  ///< an Intel CPU cuts a GPU's writes into small packets
    Requests,    ///< an older GPU's share of the reverse link, while a net writes to it
  };

  Hop hop;
  Share share;
};

double factorOf(Charge::Share share, const Release& release);

/// The links that the libraries' search charges for a transfer. One that is crossed twice is listed twice.
std::vector<Charge> chargesOf(const Policy& policy, NodeId from, NodeId to);

/// The compute capability by which the release's search judges a GPU; nothing if it is left to detection.
std::optional<int> smOf(const Node& gpu, const Release& release);

/// What transfers ask of one direction of a link.
struct LinkLoad {
  Hop hop;
  double load = 0;
  double bandwidth = 0;
  double largest = 0;  ///< of the transfers that add up to the load

  bool isOverloaded() const { return load > bandwidth * kRounding; }
  /// Whether it has no room for another such transfer.
  bool isFull() const { return load + largest > bandwidth * kRounding; }

  static constexpr double kRounding = 1.001;
};

/// Adds up transfers as the libraries' search does.
class LinkLoads {
 public:
  explicit LinkLoads(const Policy& policy) : policy_(policy) {}

  void charge(const Transfer& transfer);
  /// Each link that carries anything, in its busier direction.
  std::vector<LinkLoad> all() const;

 private:
  const Policy& policy_;
  std::map<Hop, LinkLoad> loads_;
};

/// Of the loads on each link, in either direction, the one that fills most of it.
std::vector<LinkLoad> busiestOfEachLink(const std::vector<LinkLoad>& loads);

}  // namespace topo
