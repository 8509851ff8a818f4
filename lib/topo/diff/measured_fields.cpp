#include "topo/diff/ledger.hpp"
#include "topo/inventory/measures.hpp"

namespace topo {

// Compares the fields that name a kind of difference.
namespace {

/// Calls `add` with the kind and both values of each such field that differs.
template <class Part>
void compareFields(const Part& was, const Part& is, const auto& add) {
  const auto compare = [&]<class T>(const Field& field, const T& before, const T& after) {
    if constexpr (std::same_as<T, std::optional<std::int64_t>>) {
      if (field.measuredAs && before && after && differBy(infoOf(*field.measuredAs).measure, *before, *after))
        add(*field.measuredAs, *before, *after);
    } else if constexpr (std::same_as<T, std::optional<bool>> ||
                         std::same_as<T, std::optional<std::string>>) {
      if (field.measuredAs && differ(before, after)) add(*field.measuredAs, *before, *after);
    }
  };
  visitFields(compare, was, is);
}

void compareNumaNodes(Ledger& ledger) {
  const auto& before = ledger.pairing.before().numaNodes;
  const auto& after = ledger.pairing.after().numaNodes;
  for (const auto& was : before) {
    // Where the CPUs are spread otherwise, so is the memory.
    const auto is = std::ranges::find_if(after, [&](const NumaNode& each) {
      return each.host == was.host && each.number == was.number && !differ(each.cpus, was.cpus);
    });
    if (is == after.end()) continue;
    compareFields(was, *is, [&](DifferenceKind kind, const auto& from, const auto& to) {
      ledger.add(kind, was, from, to);
    });
  }
}

}  // namespace

void compareMeasuredFields(Ledger& ledger) {
  const auto& pairing = ledger.pairing;
  compareFields(pairing.before(), pairing.after(),
                [&](DifferenceKind kind, const auto& from, const auto& to) {
                  ledger.add({{kind, {}, std::nullopt, from, to}});
                });
  compareNumaNodes(ledger);
  for (const auto& was : pairing.before().devices) {
    const auto* is = pairing.afterOf(was);
    // Another model or driver differs in these as a matter of course.
    if (is == nullptr || !was.isPhysical() || differ(was.ids.device, is->ids.device) ||
        differ(was.driver, is->driver))
      continue;
    compareFields(was, *is, [&](DifferenceKind kind, const auto& from, const auto& to) {
      ledger.add(kind, was, from, to);
    });
  }
}

void compareMeasuredFields(Ledger& ledger, const Port& was, const Port& is) {
  compareFields(was, is, [&](DifferenceKind kind, const auto& from, const auto& to) {
    ledger.add(kind, was, &is, from, to);
  });
}

}  // namespace topo
