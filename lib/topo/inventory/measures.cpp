#include "topo/inventory/measures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "topo/base/text.hpp"

namespace topo {

bool differBy(const Measure& measure, std::int64_t one, std::int64_t other) {
  const auto gap = std::abs(static_cast<double>(one) - static_cast<double>(other));
  return one != other && gap >= measure.tolerance * static_cast<double>(std::max(one, other));
}

std::string amountText(const Measure& measure, std::int64_t amount) {
  if (measure.unit != Measure::Unit::Bytes) return std::to_string(amount);
  if (amount < 0) return "unlimited";
  auto size = static_cast<double>(amount) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (size < 1024) return fmt::format("{} {}", formatNumber(size), unit);
    size /= 1024;
  }
  return formatNumber(size) + " GiB";
}

}  // namespace topo
