#include "support/fake_machine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/bus_id.hpp"

namespace topo::test {
namespace {

constexpr std::size_t kCpuNodes = 2;

std::string kfdLink(std::size_t from, std::size_t to, int type, int weight, int bandwidth) {
  return fmt::format("type {}\nnode_from {}\nnode_to {}\nweight {}\nmin_bandwidth {}\nmax_bandwidth {}\n",
                     type, from, to, weight, bandwidth, bandwidth);
}

}  // namespace

void FakeMachine::addNode(const FakeFunction& accelerator, int devices) {
  addCpus(2);
  std::vector<std::string> gpus;
  for (int i = 0; i < devices; ++i) {
    const auto id = [&](int bus, int device = 0) {
      return fmt::format("0000:{:02x}:{:02x}.0", 0x10 * (i + 1) + bus, device);
    };
    const int node = i * 2 / devices;
    addFunction("pci" + id(0).substr(0, 7), id(0, 1), kBridge, node);
    addFunction(id(0, 1), id(1), kBridge, node);
    addFunction(id(1), id(2, 0), kBridge, node);
    addFunction(id(1), id(2, 1), kBridge, node);
    addFunction(id(2, 0), id(3), accelerator, node);
    addFunction(id(2, 1), id(4), kAdapter, node);
    addRdmaPort(id(4), fmt::format("mlx5_{}", i));
    addInterface(directoryOf(id(4)), fmt::format("ib{}", i), 400000);
    gpus.push_back(id(3));
  }
  addInterface("sys/devices/virtual", "lo", -1);
  if (accelerator.vendor != kAmdGpu.vendor) return;
  addKfd(gpus);
  write("sys/kernel/mm/memory_peers/amdkfd/version", "1.0\n");
}

void FakeMachine::addCpus(int nodes) {
  for (int node = 0; node < nodes; ++node) {
    write(fmt::format("sys/devices/system/node/node{}/cpumap", node),
          fmt::format("{:08x}\n", 0xffU << (8 * node)));
  }
  write("proc/cpuinfo",
        "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 17\nmodel name\t: AMD "
        "EPYC\n\n");
}

void FakeMachine::addCores(int nodes) const {
  for (int cpu = 0; cpu < 8 * nodes; ++cpu) {
    const auto directory = fmt::format("sys/devices/system/cpu/cpu{}/", cpu);
    write(directory + "topology/physical_package_id", fmt::format("{}\n", cpu / 8));
    write(directory + "topology/thread_siblings_list", fmt::format("{},{}\n", cpu & ~4, cpu | 4));
    write(directory + "cache/index3/level", "3\n");
    write(directory + "cache/index3/shared_cpu_map", fmt::format("{:08x}\n", 0x33U << (cpu & ~5)));
  }
}

void FakeMachine::addFunction(const std::string& parent, const std::string& id, const FakeFunction& function,
                              int numaNode) {
  const auto above = directories_.find(parent);
  const auto directory = directories_[id] =
      (above != directories_.end() ? above->second : "sys/devices/" + parent) + '/' + id;
  set(id, "class", function.classCode);
  set(id, "vendor", function.vendor);
  set(id, "device", function.device);
  set(id, "subsystem_vendor", function.vendor);
  set(id, "subsystem_device", "0x0001");
  set(id, "numa_node", std::to_string(numaNode));
  for (const std::string which : {"max", "current"}) {
    set(id, which + "_link_speed", function.speed);
    set(id, which + "_link_width", std::to_string(function.width));
  }
  linkWithin("sys/bus/pci/devices/" + id, directory);
  linkWithin(directory + "/driver", "sys/bus/pci/drivers/some_driver");
}

void FakeMachine::addRdmaPort(const std::string& id, const std::string& name, int port,
                              const std::string& rate) {
  const auto directory = directoryOf(id) + "/infiniband/" + name;
  write(directory + "/sys_image_guid", fmt::format("3868:dd03:01bc:1c{:02x}\n", BusId::parse(id)->bus));
  write(fmt::format("{}/ports/{}/rate", directory, port), rate + '\n');
  write(fmt::format("{}/ports/{}/state", directory, port), "4: ACTIVE\n");
  write(fmt::format("{}/ports/{}/link_layer", directory, port), "InfiniBand\n");
  linkWithin("sys/class/infiniband/" + name, directory);
}

void FakeMachine::addInterface(const std::string& owner, const std::string& name, int megabits) {
  const auto directory = owner + "/net/" + name;
  write(directory + "/speed", fmt::format("{}\n", megabits));
  write(directory + "/operstate", "up\n");
  linkWithin("sys/class/net/" + name, directory);
}

void FakeMachine::addVerbs(const std::vector<std::string>& names) const {
  for (std::size_t i = 0; i < names.size(); ++i)
    write(fmt::format("sys/class/infiniband_verbs/uverbs{}/ibdev", i), names[i] + '\n');
}

void FakeMachine::addKfd(const std::vector<std::string>& gpus) {
  for (std::size_t node = 0; node < kCpuNodes; ++node) {
    const auto directory = fmt::format("sys/class/kfd/kfd/topology/nodes/{}", node);
    write(directory + "/gpu_id", "0\n");
    write(directory + "/properties", "cpu_cores_count 8\nsimd_count 0\nlocation_id 0\ndomain 0\nhive_id 0\n");
    write(directory + "/io_links/0/properties", kfdLink(node, 1 - node, 1, 32, 0));
  }
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    const auto id = *BusId::parse(gpus[i]);
    write(kfdNode(i) + "/gpu_id", fmt::format("{}\n", 1000 + i));
    write(kfdNode(i) + "/name", "ip discovery\n");
    write(kfdNode(i) + "/properties",
          fmt::format("cpu_cores_count 0\nsimd_count 1216\nsimd_per_cu 4\narray_count "
                      "32\nsimd_arrays_per_engine 1\ncu_per_simd_array 10\n"
                      "gfx_target_version 90402\nvendor_id 4098\nlocation_id {}\ndomain {}\ndrm_render_minor "
                      "{}\nhive_id 771\nunique_id {}\n",
                      id.bus * 256 + id.device * 8 + id.function, id.domain, 128 + i,
                      0xe3aa140f9a5f9e00 + id.bus));
    // The link to the CPU takes the GPU's own number, so the link to peer N is always io_links/N.
    for (std::size_t peer = 0; peer < gpus.size(); ++peer) {
      const bool sameDevice = BusId::parse(gpus[peer])->firstFunction() == id.firstFunction();
      write(fmt::format("{}/io_links/{}/properties", kfdNode(i), peer),
            peer == i ? kfdLink(kCpuNodes + i, 0, 2, 20, 64000)
                      : kfdLink(kCpuNodes + i, kCpuNodes + peer, 11, sameDevice ? 13 : 15, 64000));
    }
    if (id.function != 0) continue;
    set(gpus[i], "vbios_version", "113-TEST");
    for (const auto& name : {fmt::format("card{}", i), fmt::format("renderD{}", 128 + i)}) {
      linkWithin(directoryOf(gpus[i]) + "/drm/" + name + "/device", directoryOf(gpus[i]));
      linkWithin("sys/class/drm/" + name, directoryOf(gpus[i]) + "/drm/" + name);
    }
  }
}

void FakeMachine::set(const std::string& id, const std::string& file, const std::string& value) const {
  write(directoryOf(id) + '/' + file, value + '\n');
}

void FakeMachine::setPort(const std::string& name, const std::string& file, const std::string& value,
                          int port) const {
  write(fmt::format("sys/class/infiniband/{}/ports/{}/{}", name, port, file), value + '\n');
}

void FakeMachine::takePortDown(const std::string& name, int port) const {
  setPort(name, "state", "1: DOWN", port);
}

void FakeMachine::cutXgmiLink(std::size_t first, std::size_t second) const {
  remove(fmt::format("{}/io_links/{}", kfdNode(first), second));
  remove(fmt::format("{}/io_links/{}", kfdNode(second), first));
}

std::string FakeMachine::kfdNode(std::size_t gpu) {
  return fmt::format("sys/class/kfd/kfd/topology/nodes/{}", kCpuNodes + gpu);
}

void FakeMachine::linkWithin(const std::string& name, const std::string& target) const {
  std::string up;
  for (auto depth = std::count(name.begin(), name.end(), '/'); depth > 1; --depth) up += "../";
  link(name, up + target.substr(std::string_view("sys/").size()));
}

}  // namespace topo::test
