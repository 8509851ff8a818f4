#include "topo/api/views.hpp"

#include <array>

#include "topo/loader/grammar.hpp"
#include "topo/render/document_json.hpp"
#include "topo/render/tree.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

std::string viewXml(const ViewRequest& request, Remarks& remarks) {
  auto xml = writeXml(request.document);
  for (auto& sentence : limitsPassed(request.release, xml)) remarks.push_back(std::move(sentence));
  return xml;
}

std::string viewJson(const ViewRequest& request, Remarks& /*remarks*/) {
  return renderDocumentJson(request.document);
}

std::string viewTree(const ViewRequest& request, Remarks& /*remarks*/) {
  return renderTree(Outline(request.document), PciNames::installed(), request.style);
}

constexpr auto kViews = std::to_array<View>({
    {"xml", viewXml},
    {"json", viewJson},
    {"tree", viewTree},
});

}  // namespace

std::span<const View> allViews() {
  return kViews;
}

const Release& releaseOf(const Document& document) {
  return releaseOfFile(get(document.root(), Key::Version).value_or(""));
}

}  // namespace topo
