#pragma once

#include <string>
#include <string_view>

namespace topo::test {

/// A directory to write a test's files in. A temporary one is removed with this object.
class Scratch {
 public:
  Scratch();
  explicit Scratch(std::string keptPath);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& root() const { return root_; }
  std::string path(std::string_view name) const;
  /// These make the directories on the way, and replace what is there. `write` returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;
  void link(std::string_view name, std::string_view target) const;
  void makeDirectory(std::string_view name) const;
  void remove(std::string_view name) const;
  std::string read(std::string_view name) const;

 private:
  std::string root_;
  bool temporary_;
};

}  // namespace topo::test
