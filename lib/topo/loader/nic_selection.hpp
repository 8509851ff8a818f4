#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topo/base/bus_id.hpp"

namespace topo {

/// `--nics`, in the syntax of NCCL_IB_HCA: name prefixes with an optional `:port:rail:plane`, of which any
/// number may be empty; a leading `^` excludes them and a leading `=` makes them exact. Bus ids are accepted
/// too, since a template has no names.
class NicSelection {
 public:
  /// Whose list it is. A user's is checked, and may have spaces and bus ids; the library takes every
  /// character for part of a name.
  enum class Reader : std::uint8_t { Topo, Library };
  /// An Error if a user's list is malformed.
  explicit NicSelection(std::string_view list, Reader reader = Reader::Topo);

  struct Candidate {
    std::string_view name;
    std::optional<std::int64_t> port;
    std::optional<BusId> address;
  };
  struct Entry {
    std::string text;
    std::string name{};
    std::optional<std::int64_t> port{};
    std::optional<BusId> id{};
    bool isExact = false;  ///< even in a list of prefixes
  };
  const std::vector<Entry>& entries() const { return entries_; }
  /// Replaces each entry for whose text `resolve` has another.
  void pin(const auto& resolve) {
    for (auto& entry : entries_) entry = resolve(entry.text).value_or(entry);
  }
  bool matches(const Entry& entry, const Candidate& candidate) const;
  bool keeps(const Candidate& candidate) const;
  /// Whether it asks for the candidate, rather than merely not excluding it.
  bool asksFor(const Candidate& candidate) const { return !excludes_ && keeps(candidate); }

  /// Whether it lists what to keep, and not what to leave out.
  bool asks() const { return !excludes_; }
  bool asksByName() const {
    return asks() && std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.id; });
  }

 private:
  std::vector<Entry> entries_;
  bool excludes_ = false;
  bool exact_ = false;
};

}  // namespace topo
