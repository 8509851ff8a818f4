#include "topo/anonymize/file.hpp"

#include "topo/base/cpu_set.hpp"
#include "topo/base/text.hpp"
#include "topo/loader/release.hpp"
#include "topo/loader/required.hpp"
#include "topo/validate/input.hpp"

namespace topo {
namespace {

/// The libraries also write `fffffff:ffff:ff`. A MAC address is longer.
bool isShapedLikeBusId(std::string_view value) {
  constexpr std::size_t kLongest = 16;
  return value.size() <= kLongest && contains(value, ":") &&
         value.find_first_not_of("0123456789abcdefABCDEF:. ") == std::string_view::npos;
}

std::string anonymousValue(const Element& element, const AttributeRule& rule, std::string_view value,
                           WordMask& mask) {
  if (rule.key == Key::Name)
    return element.tag == Tag::Net ? mask.ofText(value) : std::string(kAnonymousHost);
  if (rule.key == Key::UniqueId) return mask.ofUniqueId(value);
  const auto number = parseInteger<std::uint64_t>(value, 16);
  if (rule.key == Key::Guid || rule.key == Key::HostHash) {
    if (!number) return mask.standIns().forWord(value);
    return fmt::format(
        "{:#x}", rule.key == Key::Guid ? mask.standIns().forGuid(*number) : mask.standIns().forId(*number));
  }
  const bool passes = (rule.type == ValueType::Hex && number) ||
                      (rule.type == ValueType::BusId && isShapedLikeBusId(value)) ||
                      (rule.type == ValueType::Mask && (CpuSet::fromMask(value) || CpuSet::fromList(value)));
  return passes ? std::string(value) : mask.ofValue(value);
}

/// The text is ASCII but for a few signs, so their bytes may stand for themselves.
std::string asUtf16(std::string_view text) {
  std::string bytes = "\xff\xfe";
  for (const char c : text) bytes.append({c, '\0'});
  return bytes;
}

}  // namespace

std::string anonymousFile(std::string bytes, WordMask& mask) {
  const auto input = Input::fromBytes("the file in use", std::move(bytes));
  if (input.form == Input::Form::Binary) return {'\0'};
  const auto text = input.source->text();
  Findings ignored;
  const auto file = input.parse(newestRelease("nccl"), readHeader(*input.source).kind, ignored);
  std::string out;
  std::size_t done = 0;
  const auto replace = [&](std::string_view part, const std::string& replacement) {
    const auto start = static_cast<std::size_t>(part.data() - text.data());
    out += mask.ofText(text.substr(done, start - done));
    out += replacement;
    done = start + part.size();
  };
  for (const auto& element : file.outline.elements()) {
    for (const auto& attribute : element.attributes) {
      const auto* rule = ruleFor(element.tag).find(attribute.key);
      if (rule != nullptr && !attribute.value.empty()) {
        replace(attribute.value, anonymousValue(element, *rule, attribute.value, mask));
      } else if (const auto meant = attribute.key == Key::Unknown
                                        ? attributeMeantBy(element, trimmed(attribute.name))
                                        : std::nullopt) {
        // Another slip for the same name, so that the finding stays.
        replace(trimmed(attribute.name),
                *meant == trimmed(attribute.name) ? std::string(*meant) : fmt::format("{}_", *meant));
      }
    }
  }
  out += mask.ofText(text.substr(done));
  return input.form == Input::Form::Utf16 ? asUtf16(out) : out;
}

}  // namespace topo
