#include "topo/base/cpu_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

std::optional<CpuSet> CpuSet::fromMask(std::string_view mask) {
  CpuSet set;
  if (mask.empty()) return set;
  set.words_.reserve(std::min<std::size_t>(mask.size() / 9 + 1, kCapacity / 32));
  std::uint32_t word = 0;
  unsigned digits = 0;
  for (std::size_t i = 0; i <= mask.size(); ++i) {
    if (i < mask.size() && mask[i] != ',') {
      const int digit = hexDigit(mask[i]);
      if (digit < 0 || ++digits > 8) return std::nullopt;
      word = word * 16 + static_cast<std::uint32_t>(digit);
      continue;
    }
    if (digits == 0 || set.words_.size() == kCapacity / 32) return std::nullopt;
    set.words_.push_back(word);
    word = digits = 0;
  }
  std::reverse(set.words_.begin(), set.words_.end());
  set.dropLeadingZeros();
  return set;
}

std::optional<CpuSet> CpuSet::fromList(std::string_view list) {
  CpuSet set;
  for (const auto range : split(list, ", ")) {
    const auto dash = range.find('-');
    const auto first = parseInteger<unsigned>(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parseInteger<unsigned>(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= kCapacity) return std::nullopt;
    set.words_.resize(std::max<std::size_t>(set.words_.size(), *last / 32 + 1));
    for (auto word = *first / 32; word <= *last / 32; ++word) {
      const auto from = word == *first / 32 ? *first % 32 : 0;
      const auto to = word == *last / 32 ? *last % 32 : 31;
      set.words_[word] |= (~0U << from) & (~0U >> (31 - to));
    }
  }
  return set;
}

std::string CpuSet::mask() const {
  return empty() ? "00000000" : fmt::format("{:08x}", fmt::join(words_.rbegin(), words_.rend(), ","));
}

std::string CpuSet::list() const {
  std::string out;
  for (std::size_t cpu = 0; cpu < words_.size() * 32; ++cpu) {
    if (!has(cpu)) continue;
    const auto first = cpu;
    while (has(cpu + 1)) ++cpu;
    out += fmt::format("{}{}", out.empty() ? "" : ",", first);
    if (cpu > first) out += fmt::format("-{}", cpu);
  }
  return out.empty() ? "none" : out;
}

std::vector<unsigned> CpuSet::members() const {
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < words_.size() * 32; ++cpu) {
    if (has(cpu)) cpus.push_back(cpu);
  }
  return cpus;
}

CpuSet CpuSet::operator&(const CpuSet& other) const {
  CpuSet both = *this;
  both.words_.resize(std::min(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < both.words_.size(); ++i) both.words_[i] &= other.words_[i];
  both.dropLeadingZeros();
  return both;
}

CpuSet CpuSet::operator|(const CpuSet& other) const {
  CpuSet either = *this;
  either.words_.resize(std::max(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < other.words_.size(); ++i) either.words_[i] |= other.words_[i];
  return either;
}

void CpuSet::add(unsigned cpu) {
  words_.resize(std::max<std::size_t>(words_.size(), cpu / 32 + 1));
  words_[cpu / 32] |= 1U << (cpu % 32);
}

bool CpuSet::has(std::size_t cpu) const {
  return cpu / 32 < words_.size() && (words_[cpu / 32] >> (cpu % 32) & 1U) != 0;
}

void CpuSet::dropLeadingZeros() {
  while (!words_.empty() && words_.back() == 0) words_.pop_back();
}

}  // namespace topo
