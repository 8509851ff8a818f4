#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"

namespace topo {

/// `--gpus`: numbers, ranges of numbers and bus ids, separated by commas.
class GpuSelection {
 public:
  /// An Error if the list is malformed.
  explicit GpuSelection(std::string_view list);

  struct Entry {
    std::string text;
    std::optional<BusId> id;
    std::int64_t first = 0;
    std::int64_t last = -1;

    bool matches(std::optional<std::int64_t> number, std::optional<BusId> address) const;
  };
  const std::vector<Entry>& entries() const { return entries_; }
  bool keeps(std::optional<std::int64_t> number, std::optional<BusId> address) const;

 private:
  std::vector<Entry> entries_;
};

/// `--nics`, in the syntax of NCCL_IB_HCA: name prefixes with an optional `:port`; a leading `^` excludes
/// them and a leading `=` makes them exact. Bus ids are accepted too, since a template has no names.
class NicSelection {
 public:
  /// An Error if the list is malformed.
  explicit NicSelection(std::string_view list);

  struct Candidate {
    std::string_view name;
    std::optional<std::int64_t> port;
    std::optional<BusId> address;
  };
  struct Entry {
    std::string text;
    std::string name;
    std::optional<std::int64_t> port;
    std::optional<BusId> id;
  };
  const std::vector<Entry>& entries() const { return entries_; }
  bool matches(const Entry& entry, const Candidate& candidate) const;
  bool keeps(const Candidate& candidate) const;
  /// Whether it asks for the candidate, rather than merely not excluding it.
  bool asksFor(const Candidate& candidate) const { return !excludes_ && keeps(candidate); }

 private:
  std::vector<Entry> entries_;
  bool excludes_ = false;
  bool exact_ = false;
};

struct Selection {
  std::optional<GpuSelection> gpus{};
  std::optional<NicSelection> nics{};

  bool empty() const { return !gpus && !nics; }
};

}  // namespace topo
