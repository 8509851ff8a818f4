// One rank of a job: loads a released libnccl.so, puts stand-ins where it calls CUDA, and creates a
// communicator. usage: rank LIBRARY ID_FILE RANKS RANK DEVICE

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <string>

#include "cuda.hpp"

namespace {

constexpr int kNotLoaded = 100;

struct JobId {
  std::array<char, 128> bytes;
};

template <class Function>
Function* functionOf(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

/// The first rank makes the job's id, and the others wait for its file. Returns the library's status.
int shareId(void* library, const std::string& path, int rank, JobId& id) {
  if (rank == 0) {
    if (const int status = functionOf<int(JobId*)>(library, "ncclGetUniqueId")(&id)) return status;
    std::ofstream(path + ".new").write(id.bytes.data(), sizeof id);
    std::rename((path + ".new").c_str(), path.c_str());
  }
  while (!std::ifstream(path).read(id.bytes.data(), sizeof id)) usleep(5000);
  return 0;
}

int runRank(const char* path, const std::string& idFile, int ranks, int rank, int device) {
  void* const library = dlopen(path, RTLD_NOW);
  if (library == nullptr) {
    std::fprintf(stderr, "%s\n", dlerror());
    return kNotLoaded;
  }
  replaceCudaRuntime(path, library, device);
  JobId id{};
  if (const int status = shareId(library, idFile, rank, id)) return status;
  void* communicator = nullptr;
  const int status =
      functionOf<int(void**, int, JobId, int)>(library, "ncclCommInitRank")(&communicator, ranks, id, rank);
  std::fflush(nullptr);
  if (status != 0) return status;
  // Other ranks may still need this one's proxy, so it stays until it is ended.
  std::ofstream(idFile + ".done." + std::to_string(rank)).close();
  while (true) pause();
}

}  // namespace

int main(int /*count*/, char** arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 1 << 16);
  _exit(runRank(arguments[1], arguments[2], std::stoi(arguments[3]), std::stoi(arguments[4]),
                std::stoi(arguments[5])));
}
