#pragma once

#include <map>
#include <memory>
#include <vector>

#include "topo/base/text.hpp"
#include "topo/machine/live_source.hpp"
#include "topo/machine/probe.hpp"

namespace topo {

/// A machine to inspect: this one, a tree of files, or a snapshot.
class Machine {
 public:
  explicit Machine(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  static Machine live(std::chrono::milliseconds probeTimeout = kDefaultProbeTimeout);
  /// A directory that holds `sys/`. No vendor library is loaded for it.
  static Machine at(const std::string& path);

  const std::shared_ptr<Source>& source() const { return source_; }
  Answer ask(Topic topic, const std::string& subject = {}) const { return source_->ask(topic, subject); }
  /// A file's contents without the space around them.
  Answer value(const std::string& path) const;
  template <class T = int>
  std::optional<T> number(const std::string& path, int base = 10) const {
    return parseInteger<T>(value(path).value_or(""), base);
  }
  /// The names in a directory, in natural order; none if it is missing.
  std::vector<std::string> list(const std::string& path) const;
  Answer realPath(const std::string& path) const { return ask(Topic::RealPath, path); }
  bool exists(const std::string& path) const { return realPath(path).has_value(); }

  /// What a probe finds, asked once. Nothing if this kind of machine cannot be asked, as a tree cannot.
  const std::optional<ProbeReport>& report(const Probe& probe) const;
  bool wasAsked(const Probe& probe) const { return reports_.contains(&probe); }

  Answer hostName() const;

 private:
  std::shared_ptr<Source> source_;
  mutable std::map<const Probe*, std::optional<ProbeReport>> reports_;
};

}  // namespace topo
