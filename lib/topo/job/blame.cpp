#include "topo/job/blame.hpp"

#include "topo/base/text.hpp"

namespace topo {

PeerDirectory::PeerDirectory(const JobLog& job) {
  for (const auto& host : job.hosts) {
    for (const auto& address : host.addresses) {
      const auto [entry, isNew] = byAddress_.try_emplace(address, &host);
      if (!isNew) entry->second = nullptr;
    }
  }
}

std::string PeerDirectory::nameOf(const std::string& peer) const {
  if (const auto found = byAddress_.find(peer); found != byAddress_.end() && found->second != nullptr)
    return found->second->name;
  // The library names a peer in full where the resolver knows it, and itself only up to the first dot.
  const bool isAddress =
      peer.empty() || (isDigit(peer.back()) &&
                       (contains(peer, ":") || peer.find_first_not_of("0123456789.") == std::string::npos));
  return peer.substr(0, isAddress ? peer.size() : peer.find('.'));
}

void PeerDirectory::addComplaints(const HostLog& reporter, const LoggedWarning& warning,
                                  std::vector<Complaint>& complaints) const {
  for (const auto& [peer, port] : warning.peers) {
    if (auto name = nameOf(peer); name != reporter.name && !peer.starts_with("127."))
      complaints.push_back({reporter.name, std::move(name), port});
  }
}

std::vector<std::string> findSuspects(const std::vector<Complaint>& complaints, bool isTwoSided) {
  std::set<std::pair<std::string, std::string>> pairs;
  std::set<std::string> reporters;
  std::map<std::string, std::set<std::string>> partners;
  for (const auto& [reporter, peer, port] : complaints) {
    pairs.insert(std::minmax(reporter, peer));
    reporters.insert(reporter);
    partners[peer].insert(reporter);
    partners[reporter].insert(peer);
  }
  if (complaints.empty()) return {};
  const auto& first = complaints.front();
  if (pairs.size() == 1)
    return isTwoSided && !first.reporter.empty() ? std::vector{first.peer, first.reporter}
                                                 : std::vector{first.peer};
  for (const auto& [host, others] : partners) {
    if (others.size() < pairs.size() || host.empty()) continue;
    // One that has lost a single peer, before the others lost it, has only passed that failure on.
    const bool hasPassedItOn = first.reporter == host && !reporters.contains(first.peer) &&
                               std::ranges::count(complaints, host, &Complaint::reporter) == 1;
    return {hasPassedItOn && !isTwoSided ? first.peer : host};
  }
  // A failure spreads, and those that it reaches are complained of in turn. The one that it began with has
  // complained of nobody.
  std::vector<std::string> silent;
  std::size_t most = 0;
  for (const auto& [host, others] : partners) {
    if (reporters.contains(host) || others.size() < most) continue;
    if (others.size() > std::exchange(most, others.size())) silent.clear();
    silent.push_back(host);
  }
  return silent.empty() ? std::vector{first.peer, first.reporter} : silent;
}

}  // namespace topo
