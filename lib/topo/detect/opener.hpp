#pragma once

#include <variant>

#include "topo/detect/detect.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {

/// The most that any form of a node may have. A topology file's own limit is lower.
inline constexpr std::size_t kMostNodeBytes = 32 * kMebibyte;

/// A node in whichever form it was given: this machine, a tree, a snapshot, an inventory or a topology file.
/// hwloc's XML is held as an inventory.
class OpenedNode {
 public:
  static constexpr std::string_view kLive = "live";

  /// `operand` is `live`, a path, or `-`. What is none of the forms is an Error that says why.
  static OpenedNode open(const std::string& operand, Remarks& remarks,
                         std::chrono::milliseconds probeTimeout = kDefaultProbeTimeout);
  static OpenedNode parse(std::string name, std::string bytes, Remarks& remarks);

  /// A node that is in memory already.
  OpenedNode(std::string name, std::variant<Machine, Inventory, Document> form)
      : name_(std::move(name)), form_(std::move(form)) {}

  /// Whether `open` takes it for a machine without reading a file: it is `live`, or a directory that holds
  /// `sys/`.
  static bool namesMachine(const std::string& operand);

  const std::string& name() const { return name_; }
  /// What a node that records no name goes by, as among a fleet's files: `a` for `hosts/a.xml`.
  std::string nameByFile() const;
  bool isTopologyFile() const { return std::holds_alternative<Document>(form_); }
  /// Whether it is hwloc's XML, or an inventory of that.
  bool guessesLinks() const {
    return std::holds_alternative<Inventory>(form_) && std::get<Inventory>(form_).guessesLinks;
  }
  /// Null for an inventory or a topology file, which cannot be asked anything more.
  const Machine* machine() const { return std::get_if<Machine>(&form_); }
  /// For those two, an Error that says that `need` takes another form.
  const Machine& requireMachine(std::string_view need) const;

  Inventory inventory(Remarks& remarks, Listing listing = Listing::Usual) const;

  /// The file itself, or what `detect` writes of the node. A topology file ignores the options.
  Document topology(const DetectOptions& options, Remarks& remarks) const;

  /// The release that jobs on the node run, of the library in whose terms `topology` is written.
  const Release& releaseOf(const Document& topology) const;

  enum class Facts : std::uint8_t { ForViews, All };
  /// Adds to the inventory of such a topology, which may have been trimmed since, what the node knows beyond
  /// it.
  void addFacts(Inventory& node, Facts facts) const;

 private:
  using Form = std::variant<Machine, Inventory, Document>;

  std::string name_;
  Form form_;
};

}  // namespace topo
