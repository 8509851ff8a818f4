#pragma once

#include <string>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A count of events that a sound device has a few of, such as errors that were corrected.
struct Wear {
  std::string_view noun;  ///< a literal
  std::string block;      ///< of a GPU, if it is counted for one
  std::int64_t count;
  std::int64_t many;  ///< fewer say nothing

  bool isOfSameEvents(const Wear& other) const { return noun == other.noun && block == other.block; }
  /// ` in its block gfx`, or nothing.
  std::string place() const { return block.empty() ? "" : " in its block " + block; }
  friend auto operator<=>(const Wear&, const Wear&) = default;
};

/// The counts that are known.
std::vector<Wear> wearOf(const Device& device);
std::vector<Wear> wearOf(const Port& port);

/// The uncorrected errors of a GPU outside its memory; nothing if its driver counts none by block.
std::optional<std::int64_t> countOtherErrors(const Device& gpu);

}  // namespace topo
