#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace topo {

/// A number of things in a sentence: `3 errors`. Over several hosts it is a range: `3 to 62 errors`.
struct Count {
  Count(std::integral auto number, std::string_view singular)
      : least(static_cast<std::int64_t>(number)), most(least), noun(singular) {}

  std::int64_t least;
  std::int64_t most;
  std::string_view noun;  ///< a literal

  std::string text() const;
  friend auto operator<=>(const Count&, const Count&) = default;
};

}  // namespace topo

template <>
struct fmt::formatter<topo::Count> : formatter<std::string> {
  auto format(const topo::Count& count, format_context& context) const {
    return formatter<std::string>::format(count.text(), context);
  }
};

namespace topo {

/// What a finding says, as a pattern and its values. It becomes text only when it is shown.
class Sentence {
 public:
  /// `pattern` is a literal.
  template <class... Args>
  explicit Sentence(fmt::format_string<Args...> pattern, Args&&... args)
      : pattern_(textOf(pattern)), values_{valueOf(args)...} {}

  std::string text() const;

  /// The same sentence but for its counts. Hosts whose findings have the same shape can share one sentence.
  Sentence shape() const;
  /// Makes each count a range that also holds that of `other`, which has the same shape.
  void widenTo(const Sentence& other);

  friend auto operator<=>(const Sentence&, const Sentence&) = default;

 private:
  /// Newer releases of fmt have `get`, and deprecate the conversion.
  static std::string_view textOf(const auto& pattern) {
#if FMT_VERSION >= 100000
    const auto text = pattern.get();
#else
    const fmt::string_view text = pattern;
#endif
    return {text.data(), text.size()};
  }

  using Value = std::variant<std::int64_t, std::uint64_t, double, std::string, Count>;

  template <class T>
  static Value valueOf(const T& argument) {
    if constexpr (std::same_as<T, Count>) {
      return argument;
    } else if constexpr (std::floating_point<T>) {
      return static_cast<double>(argument);
    } else if constexpr (std::same_as<T, char> || std::same_as<T, bool> || !std::integral<T>) {
      return fmt::format("{}", argument);
    } else if constexpr (std::signed_integral<T>) {
      return std::int64_t{argument};
    } else {
      return std::uint64_t{argument};
    }
  }

  std::string_view pattern_;
  std::vector<Value> values_;
};

}  // namespace topo
