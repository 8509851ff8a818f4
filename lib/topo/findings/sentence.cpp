#include "topo/findings/sentence.hpp"

#include <fmt/args.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

std::string Count::text() const {
  const auto greatest = counted(static_cast<std::size_t>(most), noun);
  return least == most ? greatest : fmt::format("{} to {}", least, greatest);
}

std::string Sentence::text() const {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& value : values_) std::visit([&](const auto& each) { arguments.push_back(each); }, value);
  return fmt::vformat(pattern_, arguments);
}

Sentence Sentence::shape() const {
  auto shape = *this;
  for (auto& value : shape.values_) {
    if (auto* count = std::get_if<Count>(&value)) count->least = count->most = 0;
  }
  return shape;
}

void Sentence::widenTo(const Sentence& other) {
  for (std::size_t index = 0; index < values_.size(); ++index) {
    auto* own = std::get_if<Count>(&values_[index]);
    if (own == nullptr) continue;
    const auto& theirs = std::get<Count>(other.values_.at(index));
    own->least = std::min(own->least, theirs.least);
    own->most = std::max(own->most, theirs.most);
  }
}

}  // namespace topo
