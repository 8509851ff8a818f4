#pragma once

#include <span>

#include "topo/loader/release.hpp"

namespace topo {

// The release table. A release is every change of its library up to its version.

struct Change {
  Version since;
  void (*apply)(Release&);
};

/// Both are in order, and start with all that the oldest release does.
std::span<const Change> ncclChanges();
std::span<const Change> rcclChanges();

// What the libraries have in common, and what RCCL has taken over from NCCL.
void startLibrary(Release& r);
void addKernelSpellings(Release& r);
void detectForEachRank(Release& r);
void addC2cPathAndIntelRates(Release& r);
void tightenGrammarAndTrimming(Release& r);

}  // namespace topo
