#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "topo/findings/difference_kind.hpp"

namespace topo {

/// All that must be known of one value that an inventory stores. Each part of a node lists its fields in a
/// `visitFields`, which stands below its members. Reading, writing, copying, comparing, sorting a fleet and
/// anonymizing all go by that list.
struct Field {
  /// Whether hosts that are built and faring alike have the same value. Of the others, a variant keeps only
  /// what is said here.
  enum class Sharing : std::uint8_t {
    Common,
    Own,         ///< that it is known
    Joint,       ///< which parts of the host have the same, as the ports of one adapter have one GUID
    Name,        ///< all but an address that it is made from
    FaultCount,  ///< whether it is zero
  };
  /// What `--anonymize` leaves of a text.
  enum class Secrecy : std::uint8_t {
    KnownWords,  ///< and short numbers
    Path,        ///< only known words
    Failure,     ///< the usual words of a library that fails
    Id,          ///< that it is a number, if it is
    Label,       ///< nothing
    Open,        ///< all of it
  };

  const char* key;            ///< in JSON; it never changes
  bool isBeyondFile = false;  ///< no topology file holds it
  bool isCompared = false;
  std::optional<DifferenceKind> measuredAs{};  ///< otherwise its comparison is written out in `diff`
  bool isRare = false;                         ///< it is written only where it is known
  int hexDigits = 0;                           ///< at least; an unsigned number is written in hexadecimal
  Sharing sharing = Sharing::Common;
  Secrecy secrecy = Secrecy::KnownWords;
  /// Of a count of events that a sound device has a few of.
  struct Wear {
    const char* noun = nullptr;
    std::int64_t many = 0;  ///< fewer say nothing
  } wear{};

  constexpr Field compared() const { return with(&Field::isCompared, true); }
  constexpr Field comparedAs(DifferenceKind kind) const {
    return compared().with(&Field::measuredAs, std::optional(kind));
  }
  constexpr Field rare() const { return with(&Field::isRare, true); }
  constexpr Field hex(int digits) const { return with(&Field::hexDigits, digits); }
  constexpr Field as(Sharing how) const { return with(&Field::sharing, how); }
  constexpr Field as(Secrecy how) const { return with(&Field::secrecy, how); }
  constexpr Field open() const { return as(Secrecy::Open); }
  /// It tells one device or host from all others.
  constexpr Field identifying() const { return as(Sharing::Own).as(Secrecy::Id); }
  constexpr Field counting(const char* noun, std::int64_t many) const {
    return as(Sharing::Own).with(&Field::wear, Wear{noun, many});
  }
  constexpr Field naming() const { return as(Sharing::Name).as(Secrecy::Path); }

 private:
  template <class T>
  constexpr Field with(T Field::*member, T value) const {
    auto changed = *this;
    changed.*member = value;
    return changed;
  }
};

constexpr Field fileField(const char* key) {
  return {.key = key};
}

constexpr Field machineField(const char* key) {
  return {.key = key, .isBeyondFile = true};
}

/// A `visitFields` takes one part, or several whose values it visits side by side.
template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

const auto& firstOf(const auto& first, const auto&... /*others*/) {
  return first;
}

/// A list of parts that have fields of their own.
template <class T>
concept Records = requires(T list, void (*visit)(...)) {
  visitFields(visit, list.front());
};

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

/// A value that either side does not know is no difference.
template <class T>
bool differ(const std::optional<T>& was, const std::optional<T>& is) {
  return was && is && was != is;
}

}  // namespace topo
