#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "topo/base/text.hpp"
#include "topo/machine/probe.hpp"
#include "topo/machine/source/live_source.hpp"

namespace topo {

/// What it means if a file is there and cannot be read. That is never the same as its absence.
enum class Need : std::uint8_t {
  Vital,      ///< the result would be wrong, so it is an Error
  IfAllowed,  ///< a refusal is to be expected, and the caller takes it into account; any other failure is an
              ///< Error
  Detail,     ///< one value stays unknown, and the file is named among `Machine::unreadFiles`
  None,       ///< the caller says what it could not read
};

/// A detail that could not be read.
struct UnreadFile {
  std::string path;
  std::string cause;

  /// `path: cause`, as an inventory stores it.
  std::string str() const { return path + ": " + cause; }
  static UnreadFile parse(std::string_view text);

  friend auto operator<=>(const UnreadFile&, const UnreadFile&) = default;
};

/// A machine to inspect: this one, a tree of files, or a snapshot.
class Machine {
 public:
  explicit Machine(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  static Machine live(std::chrono::milliseconds probeTimeout = kDefaultProbeTimeout);
  /// A directory that holds `sys/`. No vendor library is loaded for it.
  static Machine at(const std::string& path);

  const std::shared_ptr<Source>& source() const { return source_; }
  Answer ask(Topic topic, const std::string& subject = {}, Need need = Need::Vital) const;
  /// A file's contents without the space around them.
  Answer value(const std::string& path, Need need = Need::Vital) const;
  template <class T = int>
  std::optional<T> number(const std::string& path, Need need = Need::Vital) const {
    return parseInteger<T>(value(path, need).value_or(""));
  }
  /// The errno with which the last question about a path failed, if it did for another cause than absence.
  std::optional<int> failureOf(const std::string& path) const;
  /// The names in a directory, in natural order; none if it is missing.
  std::vector<std::string> list(const std::string& path, Need need = Need::Vital) const;
  Answer realPath(const std::string& path) const { return ask(Topic::RealPath, path); }
  bool exists(const std::string& path) const { return realPath(path).has_value(); }

  /// What a probe finds, asked once. Nothing if this kind of machine cannot be asked, as a tree cannot.
  const std::optional<ProbeReport>& report(const Probe& probe) const;
  /// Starts a probe whose report will be wanted, so that it runs beside other work.
  void prepare(const Probe& probe) const;
  bool wasAsked(const Probe& probe) const { return reports_.contains(&probe); }

  Answer hostName() const;
  /// For a detail whose file could be read, and does not hold it.
  void noteUnread(UnreadFile file) const { unreadFiles_.insert(std::move(file)); }
  /// The details that could not be read so far.
  const std::set<UnreadFile>& unreadFiles() const { return unreadFiles_; }

 private:
  std::shared_ptr<Source> source_;
  mutable std::map<const Probe*, std::optional<ProbeReport>> reports_;
  mutable std::set<UnreadFile> unreadFiles_;
};

}  // namespace topo
