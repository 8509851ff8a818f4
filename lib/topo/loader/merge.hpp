#pragma once

#include <vector>

#include "topo/loader/release.hpp"

namespace topo {

/// What becomes of each element when a library merges a file with detection, and trims the result.
class Merge {
 public:
  enum class Fate : std::uint8_t {
    Trimmed,
    Kept,
    FilledBySome,   ///< above a named net, which every rank keeps, but above only some ranks' GPUs
    FilledBlindly,  ///< an invented switch: it gets empty link figures, but no class
    Filled,
  };

  Merge() = default;
  /// No detection: the file must say everything.
  static Merge none(const Outline& file);
  /// On machines that have all that the file describes, each as the host that the file says.
  static Merge asDescribed(const Outline& file);
  /// As `release` would on any machine that has each of the file's bus ids and net names.
  static Merge assumed(const Outline& file, const Release& release);
  /// Of a file, as a merge with one machine went.
  static Merge recorded(std::vector<Fate> fates);
  /// Of the result of such a merge, to which detection has nothing left to add.
  static Merge finished(std::vector<Fate> fates);

  bool isFinished() const { return isFinished_; }
  bool detects() const { return detects_; }
  /// Whether every `cpu` is given the hash of the one host that reads the file.
  bool overwritesHosts() const { return overwritesHosts_; }
  bool keeps(const Element& element) const { return fates_[element.index] != Fate::Trimmed; }
  /// Whether detection reaches the element. It does not reach what lies above a net listed by name.
  bool fills(const Element& element) const {
    return detects_ && fates_[element.index] >= Fate::FilledBlindly;
  }
  /// Whether it is a switch that the machine does not have.
  bool isInvented(const Element& element) const { return fates_[element.index] == Fate::FilledBlindly; }
  bool fillsForSomeRanks(const Element& element) const { return fates_[element.index] == Fate::FilledBySome; }
  /// Whether detection gives the attribute a value if the element lacks one.
  bool supplies(const Element& element, Key key) const;
  /// Why it does not; empty if detection never supplies that attribute.
  std::string_view reasonNotSupplied(const Element& element, Key key) const;

 private:
  class Matcher;

  Merge(const Outline& file, Fate fate, bool detects);

  std::vector<Fate> fates_;
  bool detects_ = false;
  bool isFinished_ = false;
  bool overwritesHosts_ = false;
};

/// Whether the library leaves a `pci` out because of its GPU's `dev`.
bool holdsDroppedGpu(const Element& pci);

/// Whether detection could take a `pci` for a GPU or NIC: it holds one, or is a leaf that does not say
/// otherwise.
bool mayBeDevice(const Element& pci);

/// By custom, invented switches are in one of the last PCI domains. Hyper-V makes up domains too, but uses
/// only bus 0.
bool isAtInventedAddress(const Element& pci);

}  // namespace topo
