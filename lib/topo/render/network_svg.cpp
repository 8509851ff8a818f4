#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/render/network_views.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

// In pixels. The font is monospaced, so that a text's width is known without measuring it.
constexpr int kCell = 14;
constexpr int kGutter = 20;
constexpr int kLetter = 7;
constexpr int kPageWidth = 1560;
constexpr std::size_t kLongestLabel = 32;
/// Past this many hosts, only those with a finding have rows.
constexpr std::size_t kMostRows = 1000;

constexpr std::array<std::string_view, 8> kRailFills{"#bbdefb", "#c8e6c9", "#d1c4e9", "#b2ebf2",
                                                     "#dcedc8", "#c5cae9", "#b2dfdb", "#e1bee7"};
constexpr std::string_view kPlainFill = "#cfd8dc";
constexpr std::string_view kWarningFill = "#c62828";
constexpr std::string_view kNoteFill = "#ffcc80";

struct GridMark {
  Rule rule;
  char letter;
  std::string_view meaning;
};
constexpr auto kGridMarks = std::to_array<GridMark>({{Rule::NetworkOffRail, 'R', "off its rail"},
                                                     {Rule::NetworkPortAbsent, 'A', "absent"},
                                                     {Rule::NetworkSlowLink, 'S', "slow"},
                                                     {Rule::NetworkCableSlowed, 'D', "slower than before"},
                                                     {Rule::NetworkFewUplinks, 'U', "few uplinks"},
                                                     {Rule::NetworkOtherGroup, 'G', "in another group"},
                                                     {Rule::NetworkCableMoved, 'M', "moved"}});

std::string xmlText(std::string_view text) {
  std::string out;
  appendXmlText(out, printable(text));
  return out;
}

std::string shortLabel(std::string_view text) {
  if (text.size() <= kLongestLabel) return std::string(text);
  return std::string(cutTo(text, kLongestLabel - 3)) + "...";
}

int widthOfLabel(std::string_view text) {
  return static_cast<int>(printable(shortLabel(text)).size()) * kLetter;
}

std::string textAt(int x, int y, std::string_view text, std::string_view attributes = "") {
  return fmt::format(R"(<text x="{}" y="{}"{}>{}</text>)"
                     "\n",
                     x, y + kCell - 3, attributes, xmlText(text));
}

class NetworkGrid {
 public:
  explicit NetworkGrid(const NetworkReport& report)
      : report_(report), network_(report.network), seating_(network_.seating) {
    for (const auto& finding : report.findings) {
      for (const auto id : finding.plugs) ofPlug_.emplace(id, &finding);
      for (const auto id : finding.faultySwitches) ofSwitch_.emplace(id, &finding);
    }
    for (const auto& host : seating_.hosts)
      labelWidth_ = std::max(labelWidth_, widthOfLabel(host.name) + kLetter);
    std::size_t seats = 1;
    for (const auto& design : seating_.designs) seats = std::max(seats, design.seats.size());
    blockWidth_ = labelWidth_ + static_cast<int>(seats) * kCell + kGutter;
  }

  std::string draw(const std::vector<std::pair<std::string, std::string>>& facts) {
    const auto& groups = network_.groups.all;
    const int columns = std::clamp(static_cast<int>(groups.size()), 1, std::max(1, kPageWidth / blockWidth_));
    int top = drawHeading(facts);
    for (std::size_t group = 0; group < groups.size();) {
      int bottom = top;
      for (int column = 0; column < columns && group < groups.size(); ++column)
        bottom = std::max(bottom, drawGroup(group++, kGutter + column * blockWidth_, top));
      top = bottom + kCell;
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="monospace" font-size="11" role="img">)"
        "\n<title>The hosts' ports, by group</title>\n"
        R"(<rect width="100%" height="100%" fill="white"/>)"
        "\n{2}</svg>\n",
        std::max(headingWidth_, columns * blockWidth_) + kGutter, top + kCell, body_);
  }

 private:
  /// These return the next free y.
  int drawHeading(const std::vector<std::pair<std::string, std::string>>& facts) {
    int y = kGutter;
    const auto line = [&](const std::string& text) {
      body_ += textAt(kGutter, y, text, R"( xml:space="preserve")");
      headingWidth_ = std::max(headingWidth_, kGutter + static_cast<int>(printable(text).size()) * kLetter);
      y += kCell;
    };
    for (const auto& [label, text] : facts) line(fmt::format("{:<15}{}", label, text));
    y += kCell / 2;
    line(
        "A row is a host, and a column one of its ports, in the colour of its leaf's rail. Red is a warning, "
        "and orange a note.");
    int x = kGutter;
    for (const auto& [rule, letter, meaning] : kGridMarks) {
      if (std::ranges::count(report_.findings, rule,
                             [](const NetworkFinding& each) { return each.diagnostic.rule; }) == 0)
        continue;
      const auto text = fmt::format("{}: {}", letter, meaning);
      body_ += textAt(x, y, text, R"( font-weight="bold")");
      x += widthOfLabel(text) + kGutter;
    }
    return y + 2 * kCell;
  }

  int drawGroup(std::size_t group, int x, int y) {
    const auto& hosts = network_.groups.all[group].hosts;
    body_ += textAt(x, y, fmt::format("{}: {}", Groups::nameOf(group), counted(hosts.size(), "host")),
                    R"( font-weight="bold")");
    y += kCell;
    std::map<std::size_t, std::vector<HostId>> byDesign;
    for (const auto host : hosts) byDesign[seating_.hosts[host].design].push_back(host);
    for (const auto& [design, alike] : byDesign) {
      y = drawLeaves(alike, x, y);
      std::size_t hidden = 0;
      for (const auto host : alike) {
        const auto first = ofPlug_.lower_bound({host, 0});
        const bool isMarked = first != ofPlug_.end() && first->first.host == host;
        if (!isMarked && seating_.hosts.size() > kMostRows) {
          ++hidden;
          continue;
        }
        drawHost(host, x, y, isMarked && first->second->diagnostic.severity != Severity::Note);
        y += kCell;
      }
      if (hidden == 0) continue;
      body_ += textAt(x, y, fmt::format("{} without a finding", hidden));
      y += kCell;
    }
    return y;
  }

  /// A row for the leaf that most of these hosts have for each seat.
  int drawLeaves(const std::vector<HostId>& hosts, int x, int y) {
    body_ += textAt(x, y, "leaves", R"( fill="#607d8b")");
    for (std::size_t seat = 0; seat < seating_.hosts[hosts.front()].plugs.size(); ++seat) {
      Ballot<UnitId> leaves;
      for (const auto host : hosts) {
        if (seating_[{host, seat}].isCabled()) leaves.add(seating_[{host, seat}].leaf);
      }
      const auto leaf = leaves.commonest();
      if (!leaf) continue;
      const auto found = ofSwitch_.find(leaf->value);
      drawCell(x, y, seat, "#90a4ae",
               fmt::format("{}, for {}", network_.wiring.nameOf(leaf->value),
                           seating_.seatOf({hosts.front(), seat}).name),
               found != ofSwitch_.end() ? found->second : nullptr);
    }
    return y + kCell + 2;
  }

  void drawHost(HostId host, int x, int y, bool isFaulty) {
    body_ += textAt(x, y, shortLabel(seating_.hosts[host].name),
                    isFaulty ? fmt::format(R"( fill="{}" font-weight="bold")", kWarningFill) : "");
    for (PlugId id{host, 0}; id.seat < seating_.hosts[host].plugs.size(); ++id.seat) {
      const auto found = ofPlug_.find(id);
      const auto* finding = found != ofPlug_.end() ? found->second : nullptr;
      if (!seating_[id].isCabled()) {
        drawCell(x, y, id.seat, "#f5f5f5", network_.nameOf(id) + ": not found", finding);
        continue;
      }
      const auto rail = network_.rails.numberOn(seating_[id].leaf);
      drawCell(x, y, id.seat, rail ? kRailFills.at(*rail % kRailFills.size()) : kPlainFill,
               network_.nameOf(id) + " to " + network_.placeOf(id), finding);
    }
  }

  void drawCell(int x, int y, std::size_t seat, std::string_view fill, std::string title,
                const NetworkFinding* finding) {
    x += labelWidth_ + static_cast<int>(seat) * kCell;
    const auto* mark = finding != nullptr
                           ? std::ranges::find(kGridMarks, finding->diagnostic.rule, &GridMark::rule)
                           : kGridMarks.end();
    const bool isWarning = finding != nullptr && finding->diagnostic.severity != Severity::Note;
    if (finding != nullptr) {
      fill = isWarning ? kWarningFill : kNoteFill;
      title += ": " + finding->diagnostic.message();
    }
    body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}"><title>{}</title></rect>)"
                         "\n",
                         x, y, kCell - 1, kCell - 1, fill, xmlText(title));
    if (mark != kGridMarks.end())
      body_ += textAt(x + 3, y - 1, {&mark->letter, 1},
                      fmt::format(R"( fill="{}" font-weight="bold" pointer-events="none")",
                                  isWarning ? "white" : "black"));
  }

  const NetworkReport& report_;
  const Network& network_;
  const Seating& seating_;
  // The worst finding of each.
  std::map<PlugId, const NetworkFinding*> ofPlug_;
  std::map<UnitId, const NetworkFinding*> ofSwitch_;
  int labelWidth_ = widthOfLabel("leaves ");
  int blockWidth_ = 0;
  int headingWidth_ = 0;
  std::string body_;
};

}  // namespace

std::string renderNetworkSvg(const NetworkReport& report) {
  auto facts = factsOf(report);
  facts.emplace_back("findings", closingOf(report));
  facts.emplace_back("cables", "point at a cell for its own");
  return NetworkGrid(report).draw(facts);
}

std::string renderNetworkGrid(const NetworkReport& report) {
  return NetworkGrid(report).draw({});
}

}  // namespace topo
