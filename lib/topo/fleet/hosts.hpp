#pragma once

#include <functional>
#include <memory>

#include "topo/base/file.hpp"
#include "topo/base/path_list.hpp"
#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"
#include "topo/fleet/port_identities.hpp"

namespace topo {

struct UnreadableHost {
  std::string name;
  std::string cause;

  /// The cause, with the name before it unless it has it already.
  std::string message() const { return contains(cause, name) ? cause : name + ": " + cause; }
};

struct NodeText;

/// What is done with each host of a fleet as it is read. It is used by several threads at once.
class HostVisitor {
 public:
  struct Taken {
    std::uint32_t ticket;  ///< stands for what has been made of the host
    std::string systemName;
    std::uint32_t domain = 0;           ///< hosts that NVLink joins have the same one; 0 for none
    std::vector<PortIdentity> ports{};  ///< if the visitor needs them afterwards
    bool isNode = true;
  };

  virtual ~HostVisitor() = default;
  virtual Taken take(const OpenedNode& node) = 0;
  /// Takes a host's document, as a node unless the visitor knows other kinds.
  virtual Taken takeDocument(const std::string& name, std::string text);
  /// Is offered each file first, and returns whether it has taken it for one that is of no host. An Error
  /// ends all the reading.
  virtual bool takeWholeFile(NodeText& /*input*/) { return false; }
};

struct HostList {
  struct Host {
    std::string name;
    std::uint32_t ticket;
    std::uint32_t domain = 0;
    std::vector<PortIdentity> ports{};
  };

  std::vector<Host> hosts;   ///< files in the order given, a stream's hosts by name
  std::vector<Host> others;  ///< the documents that are no nodes
  std::vector<UnreadableHost> unreadable;
  Remarks remarks;
};

/// A file that holds one node, or a stream of them.
struct NodeText {
  /// Reads its start, which is all of most nodes.
  explicit NodeText(const std::string& path);

  bool isWhole() const;
  /// Reads on as far as it takes to tell. Afterwards `text` is all of one node, or the start of a stream.
  bool findIfStream();

  InputFile file;
  std::string text;
};

/// Is told from time to time how many hosts have been read.
using Progression = std::function<void(std::size_t)>;

/// Reads nodes in any form, directories of them, and streams, as `-` or saved. A host that cannot be read
/// does not stop the others.
void readHosts(HostList& list, const std::vector<std::string>& operands, HostVisitor& visitor,
               const Progression& progress);

/// An operand that may name one node or many.
class NodeOrFleet {
 public:
  NodeOrFleet(std::string operand, Remarks& remarks,
              std::chrono::milliseconds probeTimeout = kDefaultProbeTimeout);

  /// Null for a fleet.
  const OpenedNode* node() const { return node_ ? &*node_ : nullptr; }
  /// Only for a fleet, and only once.
  HostList readHosts(HostVisitor& visitor);

 private:
  std::string operand_;
  std::optional<OpenedNode> node_;
  std::unique_ptr<NodeText> stream_;
};

}  // namespace topo
