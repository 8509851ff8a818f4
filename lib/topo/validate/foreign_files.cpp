#include "topo/validate/foreign_files.hpp"

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr std::array<std::string_view, 2> kRoots{"system", "graphs"};

bool hasLibraryAttributes(std::string_view text) {
  return std::ranges::any_of(std::array{"numaid", "busid", "nchannels"}, [&](std::string_view name) {
    for (auto at = text.find(name, 1); at != std::string_view::npos; at = text.find(name, at + 1)) {
      if (isSpace(text[at - 1])) return true;
    }
    return false;
  });
}

}  // namespace

std::optional<std::string> rootOfForeignFile(const Input& input) {
  if (input.form == Input::Form::Binary) return std::nullopt;
  const auto text = input.source->text();
  if (text.starts_with("<system ")) return std::nullopt;
  auto root = readHeader(*input.source).root;
  if (root.empty() || closestWord(root, kRoots) || hasLibraryAttributes(text)) return std::nullopt;
  return root;
}

bool isSurelyLibraryFile(const Input& input) {
  const auto text = input.source->text();
  const auto root = readHeader(*input.source).root;
  return std::ranges::count(kRoots, lowerCase(root)) > 0 && hasLibraryAttributes(text);
}

}  // namespace topo
