#pragma once

#include <random>
#include <string>

namespace topo::test {

/// Sound files, complete in themselves: two linked GPUs and a NIC under one switch, and a second NUMA node.
extern const std::string kNcclFile;
extern const std::string kRcclFile;
/// A ring for either.
extern const std::string kGraphFile;

/// A sound, complete topology of random shape, for either library.
std::string randomTopology(std::mt19937& random);
/// The same document in another well-formed spelling, with the same values.
std::string respelt(std::string xml, std::mt19937& random);

/// A sample with these elements in its second NUMA node.
std::string farNode(const std::string& file, const std::string& inside);

}  // namespace topo::test
