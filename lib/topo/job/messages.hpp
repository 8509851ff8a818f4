#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topo/job/job_log.hpp"

namespace topo {

// What single messages of the library say. Each gives nothing for another message, or for a damaged one.

/// `Channel 01/0 : 7[7] -> 8[0] [send] via NET/IB/3(6)/GDRDMA`.
struct Connection {
  enum class Way : std::uint8_t { P2p, SharedMemory, Socket, Rdma };

  Way way;
  bool isSend = false;
  bool isDirect = false;
  int device = 0;
};
std::optional<Connection> parseConnection(std::string_view message);

/// Whether a network is TCP by its name. Another may be too.
bool isSocketNetwork(std::string_view name);

/// `comm 0x1 rank 3 nranks 16 cudaDev 3 busId 5d000 commId 0x2 - Init COMPLETE`.
struct Initialisation {
  bool isComplete;
  std::string_view pointer;
  int rank;
  int ranks;
  std::optional<BusId> gpu;
  std::string_view id;
};
std::optional<Initialisation> parseInitialisation(std::string_view message);

/// `Pattern 3, crossNic 0, nChannels 1, bw 24.0/24.0, type NVL/PIX, sameChannels 1`. Nothing for one of
/// CollNet's.
std::optional<std::pair<GraphKind, AgreedGraph>> parseGraph(std::string_view message);

/// `Pattern 4, crossNic 0, nChannels 1, bw 24.0/24.0, type NVL/PIX, sameChannels 1`.
std::optional<RingResult> parseRingResult(std::string_view message);

/// Where a rank may run, from `Setting affinity for GPU 0 to ff` and its later wordings.
struct Affinity {
  bool isOneCore;
  bool isFarFromGpu;
};
std::optional<Affinity> parseAffinity(std::string_view message);

/// `NCCL_X set by environment to 1.`
struct LoggedSetting {
  std::string_view name;
  std::string_view value;
};
std::optional<LoggedSetting> parseSetting(std::string_view message);

/// The names in `[0]mlx5_0:1/IB [1]={[1] a:1/RoCE, [2] b:1/RoCE}`, where merged ones become `a+b`.
std::vector<std::string> parseDeviceList(std::string_view list);

/// The address at which the other ranks reach this one, from `OOB eth0:10.0.0.1<0>`; empty if it has none.
std::string_view ownAddressIn(std::string_view message);

std::optional<Sign> signIn(std::string_view message);

/// Whether it is like `init.cc:82 -> 3`, which the library logs as it hands an error up to the caller.
bool isReturnOfError(std::string_view message);

}  // namespace topo
