#include "topo/machine/source/stand_ins.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "topo/base/interface_name.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// In the middle of every stand-in, where it survives the libraries' reversal of a GUID's bytes.
constexpr std::string_view kStandInMark = "a0a0a0a0";
constexpr std::uint64_t kStandInBase = 0x0000a0a0a0a00000;
constexpr std::string_view kWordStandIn = "anon";

/// Whether `text` starts like `shape`, in which `x` stands for any hexadecimal digit.
bool hasShape(std::string_view text, std::string_view shape) {
  const auto fits = [](char wanted, char c) { return wanted == 'x' ? hexDigit(c) >= 0 : wanted == c; };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits) &&
         (text.size() == shape.size() || hexDigit(text[shape.size()]) < 0);
}

}  // namespace

std::uint64_t StandIns::forId(std::uint64_t real) {
  return real == 0 ? 0 : ids_.try_emplace(real, kStandInBase + ids_.size() + 1).first->second;
}

IpAddress StandIns::forAddress(const IpAddress& real) {
  constexpr int kHalf = IpAddress::kBits / 2;
  constexpr int kLinkLocalBits = 16;
  const int start = real.isIpv4() ? IpAddress::kBitsBeforeIpv4 : 0;
  if (real.isZero()) return real;
  auto masked = real.isLinkLocal() ? real.prefix(start + kLinkLocalBits)
                                   : *IpAddress::parse(real.isIpv4() ? "10.160.160.161" : "fda0:a0a0::");
  // The first address to be seen with a prefix gets the pattern's next bit, and any that parts from it there
  // the other.
  for (int place = start + (real.isLinkLocal() ? kLinkLocalBits : 0);
       place < (real.isIpv4() ? IpAddress::kBits : kHalf); ++place) {
    const bool first = firstBits_.try_emplace({place, real.prefix(place)}, real.bit(place)).first->second;
    if (first != real.bit(place)) masked.setBit(place, !masked.bit(place));
  }
  // The lower half is a GUID, or is made from a MAC address.
  const auto lower = real.isIpv4() ? masked.lowerHalf() : forId(real.lowerHalf());
  for (int place = 0; place < kHalf; ++place)
    masked.setBit(kHalf + place, (lower >> (kHalf - 1 - place) & 1U) != 0);
  return masked;
}

std::string StandIns::forWord(std::string_view real) {
  const auto entry =
      words_.try_emplace(std::string(real), fmt::format("{}{}", kWordStandIn, words_.size() + 1)).first;
  realOfStandIn_.emplace(entry->second, real);
  return entry->second;
}

std::string StandIns::inKernelText(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto start = out.size();
    const auto taken = out.empty() || !isLetterOrDigit(out.back()) ? replaceIdAt(text, out) : 0;
    if (taken == 0) {
      out += text[0];
    } else {
      realOfStandIn_.emplace(out.substr(start), text.substr(0, taken));
    }
    text.remove_prefix(std::max<std::size_t>(taken, 1));
  }
  return out;
}

std::string StandIns::restore(std::string_view path) const {
  std::string real;
  for (bool atWord = true; !path.empty();) {
    const auto later = atWord ? realOfStandIn_.upper_bound(path) : realOfStandIn_.begin();
    const bool isStandIn = later != realOfStandIn_.begin() && path.starts_with(std::prev(later)->first);
    real += isStandIn ? std::string_view(std::prev(later)->second) : path.substr(0, 1);
    atWord = !isLetterOrDigit(path[0]);
    path.remove_prefix(isStandIn ? std::prev(later)->first.size() : 1);
  }
  return real;
}

/// Writes `shape` with the stand-in for the digits that `text` has in it.
std::size_t StandIns::replaceShape(std::string_view text, std::string_view shape, std::string& out) {
  std::uint64_t real = 0;
  for (const char c : text.substr(0, shape.size()))
    real = hexDigit(c) < 0 ? real : (real << 4U | real >> 60U) ^ static_cast<std::uint64_t>(hexDigit(c));
  const auto digits = fmt::format("{:032x}", forId(real));
  auto next = digits.end() - std::count(shape.begin(), shape.end(), 'x');
  for (const char c : shape) out += c == 'x' ? *next++ : c;
  return shape.size();
}

/// If an identifier starts here, appends its stand-in and returns how much of `text` that replaces.
std::size_t StandIns::replaceIdAt(std::string_view text, std::string& out) {
  if (constexpr std::string_view kGid = "xxxx:xxxx:xxxx:xxxx:xxxx:xxxx:xxxx:xxxx"; hasShape(text, kGid)) {
    out += forAddress(*IpAddress::parse(text.substr(0, kGid.size()))).inFull();
    return kGid.size();
  }
  for (const std::string_view shape :
       {"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "xxxx:xxxx:xxxx:xxxx", "xx:xx:xx:xx:xx:xx"}) {
    if (hasShape(text, shape)) return replaceShape(text, shape, out);
  }
  for (const auto prefix : kAddressPrefixes) {
    for (const std::string_view shape : {"xxxxxxxxxxxx", "xxxxxxxxxxxxxxxx"}) {
      if (text.starts_with(prefix) && hasShape(text.substr(prefix.size()), shape))
        return prefix.size() + replaceShape(text.substr(prefix.size()), shape, out += prefix);
    }
  }
  // KFD's properties.
  for (const std::string_view label : {"unique_id ", "hive_id "}) {
    if (!text.starts_with(label)) continue;
    const auto end = std::min(text.find_first_not_of(kDigits, label.size()), text.size());
    const auto real = parseInteger<std::uint64_t>(text.substr(label.size(), end - label.size()));
    if (!real) continue;
    out.append(label).append(std::to_string(forId(*real)));
    return end;
  }
  return 0;
}

bool isStandInId(std::string_view id) {
  std::string digits(id);
  std::erase(digits, '-');
  return contains(digits, kStandInMark) || id.starts_with(kWordStandIn);
}

}  // namespace topo
