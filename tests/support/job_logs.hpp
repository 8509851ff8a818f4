#pragma once

#include <string>

namespace topo::test {

/// What the two ranks of one host of a sound job log, under INIT, ENV and GRAPH. GPU N is at bus 0x13 + 0x10
/// N, and mlx5_N one bus higher. Tests plant a fault by replacing a part of the text.
std::string hostLog(const std::string& name, int place, int hosts);

/// The hosts n1, n2 and so on, one after another.
std::string jobLog(int hosts);

/// That job, with every `from` replaced in the lines of its last host.
std::string jobLogWith(int hosts, const std::string& from, const std::string& to);

/// One line of the first rank of a host.
std::string infoLine(const std::string& message, const std::string& host = "n1");
/// A warning of the first rank of n1.
std::string warningLine(const std::string& message);

}  // namespace topo::test
