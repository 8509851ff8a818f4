#pragma once

#include <map>
#include <vector>

#include "support/scratch.hpp"

namespace topo::test {

struct FakeFunction {
  std::string classCode;
  std::string vendor;
  std::string device;
  std::string speed = "32.0 GT/s PCIe";
  int width = 16;
};

inline const FakeFunction kBridge{"0x060400", "0x1000", "0xc030"};
inline const FakeFunction kAmdGpu{"0x120000", "0x1002", "0x74a1"};
inline const FakeFunction kNvidiaGpu{"0x030200", "0x10de", "0x2330"};
inline const FakeFunction kAscendNpu{"0x120000", "0x19e5", "0xd802"};
inline const FakeFunction kAdapter{"0x020700", "0x15b3", "0x1021"};
inline const FakeFunction kEthernet{"0x020000", "0x8086", "0x1521", "5.0 GT/s PCIe", 4};

/// Writes a machine's sysfs and procfs, complete enough for the real ROCm-SMI.
class FakeMachine : public Scratch {
 public:
  using Scratch::Scratch;

  /// Two NUMA nodes, and under each of `devices` switches an accelerator and an RDMA adapter.
  /// Accelerator N is at bus 0x13 + 0x10 N, its adapter mlx5_N one bus higher, and its switch two lower.
  void addNode(const FakeFunction& accelerator = kAmdGpu, int devices = 4);

  void addCpus(int nodes);
  /// Makes each NUMA node of `addCpus` a socket of four cores with two threads, of which each two share an L3
  /// cache.
  void addCores(int nodes) const;
  /// `parent` is a function's bus id, or a root's directory below sys/devices.
  void addFunction(const std::string& parent, const std::string& id, const FakeFunction& function,
                   int numaNode = 0);
  void addRdmaPort(const std::string& id, const std::string& name, int port = 1,
                   const std::string& rate = "400 Gb/sec (4X NDR)");
  /// `owner` is a directory, as `directoryOf` gives it or below sys/devices.
  void addInterface(const std::string& owner, const std::string& name, int megabits);
  /// Gives each of these RDMA devices its verbs device.
  void addVerbs(const std::vector<std::string>& names) const;
  /// KFD's nodes and DRM's cards for these GPUs or partitions, in that order, with XGMI between all.
  void addKfd(const std::vector<std::string>& gpus);

  std::string directoryOf(const std::string& id) const { return directories_.at(id); }
  void set(const std::string& id, const std::string& file, const std::string& value) const;
  /// `name` is an RDMA device's, and `file` is below the directory of that port.
  void setPort(const std::string& name, const std::string& file, const std::string& value,
               int port = 1) const;
  void takePortDown(const std::string& name, int port = 1) const;
  /// Removes both directions of the link between two GPUs, which count as in `addKfd`.
  void cutXgmiLink(std::size_t first, std::size_t second) const;
  static std::string kfdNode(std::size_t gpu);

 private:
  /// A relative link, which also holds when the tree is mounted over /sys.
  void linkWithin(const std::string& name, const std::string& target) const;

  std::map<std::string, std::string> directories_;
};

}  // namespace topo::test
