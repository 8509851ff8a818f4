#include "cuda.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <regex>

#include "gpus.hpp"

namespace {

int device = 0;  ///< of this rank

int succeed() {
  return 0;
}

template <class T, class Value>
int answer(T* place, Value value) {
  *place = static_cast<T>(value);
  return 0;
}

int allocate(void** place, size_t size) {
  constexpr size_t kAlignment = 2 << 20;
  auto* pages = static_cast<char*>(mmap(nullptr, size + kAlignment, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  return answer(place, pages + (-reinterpret_cast<size_t>(pages) & (kAlignment - 1)));
}

int makeHandle(void** handle) {
  return answer(handle, new long);
}

/// The runtime and the driver number these attributes alike.
int attribute(int* value, int which, int number) {
  const auto& gpu = gpus().at(number);
  const bool onSwitch = std::ranges::any_of(gpu.links, [](const auto& target) {
    return target == "switch" || firstLineOf("/sys/bus/pci/devices/" + target + "/class") == "0x068000";
  });
  const std::map<int, int> known{{8, 48 << 10},              // shared memory for a block
                                 {16, 132},                  // multiprocessors
                                 {75, gpu.capability / 10},  // compute capability
                                 {76, gpu.capability % 10},
                                 {97, 227 << 10},         // shared memory that a block may ask for
                                 {102, 1},                // virtual memory management
                                 {110, 1},                // GPUDirect RDMA with it
                                 {116, 1},                // GPUDirect RDMA
                                 {128, gpu.domain != 0},  // memory that other hosts can map
                                 {132, gpu.capability >= 90 && onSwitch}};  // multicast, which NVLS needs
  return answer(value, known.contains(which) ? known.at(which) : 0);
}

int entryPoint(const char* name, void** function);

const std::map<std::string, void*>& standIns() {
#define AS(name, ...) \
  { name, reinterpret_cast<void*>(+__VA_ARGS__) }
  static const std::map<std::string, void*> table{
      AS("cudaDriverGetVersion", [](int* version) { return answer(version, 12080); }),
      AS("cudaRuntimeGetVersion", [](int* version) { return answer(version, 12080); }),
      AS("cudaGetDevice", [](int* number) { return answer(number, device); }),
      AS("cudaGetDeviceCount", [](int* count) { return answer(count, gpus().size()); }),
      AS("cudaDeviceGetAttribute", attribute),
      AS("cudaDeviceCanAccessPeer", [](int* can) { return answer(can, 1); }),
      AS("cudaDeviceGetPCIBusId",
         [](char* text, int size, int number) {
           return std::snprintf(text, size, "%s", gpus().at(number).busId.c_str()) < 0 ? 1 : 0;
         }),
      AS("cudaGetDeviceProperties",
         [](char* properties) { return answer(static_cast<char*>(std::memset(properties, 0, 400)), 0); }),
      AS("cudaFuncGetAttributes",
         [](char* attributes) { return answer(static_cast<char*>(std::memset(attributes, 0, 56)), 0); }),
      AS("cudaGetErrorString", []() { return "no error"; }),
      AS("cudaMalloc", allocate),
      AS("cudaMallocAsync", allocate),
      AS("cudaMallocFromPoolAsync", allocate),
      AS("cudaHostAlloc", allocate),
      AS("cudaHostGetDevicePointer", [](void** place, void* host) { return answer(place, host); }),
      AS("cudaIpcOpenMemHandle", [](void** place) { return allocate(place, 1 << 28); }),
      AS("cudaMemcpy",
         [](void* to, void* from, size_t size) { return std::memcpy(to, from, size) == to ? 0 : 1; }),
      AS("cudaMemcpyAsync",
         [](void* to, void* from, size_t size) { return std::memcpy(to, from, size) == to ? 0 : 1; }),
      AS("cudaStreamCreateWithFlags", makeHandle),
      AS("cudaEventCreateWithFlags", makeHandle),
      AS("cudaMemPoolCreate", makeHandle),
      AS("cudaStreamGetCaptureInfo", [](void*, int* status) { return answer(status, 0); }),
      AS("cudaGetDriverEntryPoint",
         [](const char* name, void** function, long, int* found) {
           if (std::getenv("TESTBED_CUDA_11") == nullptr && found != nullptr) *found = 0;
           return entryPoint(name, function);
         }),
      AS("cudaGetDriverEntryPointByVersion",
         [](const char* name, void** function, int, long, int* found) {
           return entryPoint(name, function) + answer(found, 0);
         }),
      AS("cuDeviceGet", [](int* handle, int number) { return answer(handle, number); }),
      AS("cuDeviceGetAttribute", attribute),
      AS("cuDeviceGetUuid", [](long* uuid) { return answer(uuid, getpid()) + answer(uuid + 1, 0); }),
      AS("cuCtxGetDevice", [](int* number) { return answer(number, device); }),
      AS("cuCtxGetCurrent", [](void** context) { return answer(context, &device); }),
      AS("cuMemGetAllocationGranularity", [](size_t* size) { return answer(size, 2 << 20); }),
      AS("cuMulticastGetGranularity", [](size_t* size) { return answer(size, 2 << 20); }),
      AS("cuMemAddressReserve", allocate),
      AS("cuMemGetAddressRange",
         [](size_t* base, size_t* size, size_t address) {
           return (base ? answer(base, address) : 0) + (size ? answer(size, 2 << 20) : 0);
         }),
      AS("cuMemCreate", makeHandle),
      AS("cuMulticastCreate", makeHandle),
      AS("cuMemImportFromShareableHandle", makeHandle),
      AS("cuMemRetainAllocationHandle", makeHandle),
      AS("cuMemExportToShareableHandle",
         [](int* descriptor) { return answer(descriptor, open("/dev/null", O_RDONLY)); })};
#undef AS
  return table;
}

void* standInFor(const std::string& name) {
  const auto found = standIns().find(std::regex_replace(name, std::regex("(_v\\d|_pt[sd]+z?)+$"), ""));
  return found == standIns().end() ? reinterpret_cast<void*>(succeed) : found->second;
}

int entryPoint(const char* name, void** function) {
  return answer(function, standInFor(name));
}

}  // namespace

void replaceCudaRuntime(const char* path, void* library, int deviceOfRank) {
  device = deviceOfRank;
  link_map* loaded = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  const int descriptor = open(path, O_RDONLY);
  struct stat status {};
  fstat(descriptor, &status);
  const auto* file =
      static_cast<const char*>(mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0));
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(file);
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(file + header->e_shoff);
  const auto* table = std::find_if(sections, sections + header->e_shnum,
                                   [](const auto& section) { return section.sh_type == SHT_SYMTAB; });
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(file + table->sh_offset);
  const std::size_t count = table->sh_size / table->sh_entsize;
  for (const auto* symbol = symbols; symbol != symbols + count; ++symbol) {
    const char* name = file + sections[table->sh_link].sh_offset + symbol->st_name;
    unsigned char jump[14] = {0xff, 0x25};
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_size < sizeof jump ||
        std::strncmp(name, "cuda", 4) != 0 || !std::isupper(name[4]))
      continue;
    void* const target = standInFor(name);
    std::memcpy(jump + 6, static_cast<const void*>(&target), sizeof target);
    const auto address = loaded->l_addr + symbol->st_value;
    // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers
    mprotect(reinterpret_cast<void*>(address & ~4095UL), 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
    std::memcpy(reinterpret_cast<void*>(address), jump, sizeof jump);
    // NOLINTEND(performance-no-int-to-ptr)
  }
}
