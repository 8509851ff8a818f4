#include "topo/validate/sound_files.hpp"

#include <algorithm>
#include <mutex>
#include "topo/base/text.hpp"
#include "topo/xml/plain_values.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostShapes = 32;
constexpr std::size_t kMostIdDigits = 16;
constexpr std::size_t kLargestShapedFile = std::size_t{128} * 1024;

bool isIdDigit(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'f');
}

/// A file's text with the root's name and each plain id blanked, and then for each id the number of the first
/// that equals it. The blank is NUL, which no text holds.
std::string shapeOf(std::string_view text) {
  std::string shape(text);
  const auto blank = [&](std::string_view value) {
    std::fill_n(shape.begin() + (value.data() - text.data()), value.size(), '\0');
  };
  if (const auto name = plainSystemName(text);
      text.starts_with("<system ") && std::ranges::all_of(name, isOfHostName))
    blank(name);
  constexpr std::string_view kGuid = "guid=\"";
  bool isPlain = true;
  for (const std::string_view marker : {kGuid, std::string_view("unique_id=\"")}) {
    // Zero may mean none, so it has a number of its own.
    std::map<std::optional<std::uint64_t>, std::size_t> numbers{{0, 0}};
    for (auto digits : plainValuesAfter(text, marker)) {
      digits.remove_prefix(digits.starts_with("0x") ? 2 : 0);
      const bool isId = digits.size() <= kMostIdDigits && std::ranges::all_of(digits, isIdDigit);
      const auto id = isId ? parseInteger<std::uint64_t>(digits, 16) : std::nullopt;
      if (id) blank(digits);
      isPlain = isPlain && (id || marker != kGuid);
      shape += '\0' + std::to_string(numbers.try_emplace(id, numbers.size()).first->second);
    }
  }
  // A GUID in another spelling may equal a blanked one.
  return isPlain && findIn(text, "guid='") == std::string_view::npos ? shape : std::string(text);
}

bool isSound(const FileReport& report) {
  return report.verdict == Verdict::Loads &&
         countOf(report.diagnostics, Severity::Note) == report.diagnostics.size();
}

}  // namespace

std::vector<FileReport> SoundFiles::validate(const Input& input) {
  const auto text = input.source->text();
  // A machine has ids of its own, with which the file's are compared.
  if (options_.against != nullptr || input.form != Input::Form::Text || text.size() > kLargestShapedFile)
    return validateInput(input, options_);
  auto shape = shapeOf(text);
  {
    const std::shared_lock lock(mutex_);
    if (const auto known = byShape_.find(shape); known != byShape_.end()) {
      auto reports = known->second;
      for (auto& report : reports) report.source = input.source;
      return reports;
    }
  }
  auto reports = validateInput(input, options_);
  const std::lock_guard lock(mutex_);
  if (byShape_.size() < kMostShapes && std::ranges::all_of(reports, isSound))
    byShape_.emplace(std::move(shape), reports);
  return reports;
}

}  // namespace topo
