#pragma once

#include <string>
#include <string_view>
#include "topo/base/file.hpp"
#include "topo/network/cable_collector.hpp"
#include "topo/network/dump_line.hpp"

namespace topo {

/// Whether the start of a file is the output of ibnetdiscover, in any form.
bool isFabricDump(std::string_view start);

struct FabricDump {
  Wiring wiring{};
  std::size_t discoveryErrors = 0;  ///< lines in which the tool says that a node did not answer
};

/// Reads ibnetdiscover's output, and passes over what a terminal or a shell has put around it. A fault is an
/// Error that names the line.
class DumpReader {
 public:
  static constexpr std::size_t kMostBytes = 512 * kMebibyte;

  explicit DumpReader(const std::string& name) : name_(name), cables_(name) {}

  /// The text may be cut anywhere.
  void feed(std::string_view bytes);
  FabricDump finish();

 private:
  void takeLines(std::string_view line);
  void takeLine(std::string_view line);
  void takeLink(const std::optional<DumpLink>& link);
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string name_;
  std::string partialLine_;
  std::size_t bytes_ = 0;
  std::size_t line_ = 0;
  bool hasColour_ = false;
  std::uint32_t nextModel_ = 0;
  std::uint32_t model_ = 0;
  std::optional<DumpEnd> header_;
  std::string headerDescription_;
  std::size_t discoveryErrors_ = 0;
  CableCollector cables_;
};

}  // namespace topo
