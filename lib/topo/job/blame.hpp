#pragma once

#include <string>
#include <vector>

#include "topo/job/job_log.hpp"

namespace topo {

/// One host's word that it has lost touch with another.
struct Complaint {
  std::string reporter;
  std::string peer;  ///< its name if the log shows that, and otherwise its address
  std::string port;  ///< of the reporter, if it is named
};

/// Turns the peers that warnings name into hosts.
class PeerDirectory {
 public:
  explicit PeerDirectory(const JobLog& job);

  /// Of a name or an address. An address that the log gives to no host stays.
  std::string nameOf(const std::string& peer) const;
  void addComplaints(const HostLog& reporter, const LoggedWarning& warning,
                     std::vector<Complaint>& complaints) const;

 private:
  std::map<std::string_view, const HostLog*> byAddress_;  ///< null for one that several hosts have
};

/// Whom the complaints point to, the likeliest first. `isTwoSided` says that the fault may as well be at the
/// reporter's end.
std::vector<std::string> findSuspects(const std::vector<Complaint>& complaints, bool isTwoSided);

}  // namespace topo
