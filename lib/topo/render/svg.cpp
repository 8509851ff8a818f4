#include "topo/render/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

// In pixels. The font is monospaced, so that a text's width is known without measuring it.
constexpr int kMargin = 20;
constexpr int kLineHeight = 14;
constexpr int kPadding = 7;
constexpr int kRowGap = 8;
constexpr int kElbow = 12;
constexpr std::size_t kLongestLine = 44;
constexpr std::string_view kFaultColour = "#c62828";
constexpr std::string_view kBottleneckColour = "#e65100";
constexpr std::string_view kIdleColour = "#b0bec5";
constexpr std::string_view kTieColour = "#2e7d32";

int textWidth(std::string_view text) {
  constexpr double kCharacterWidth = 6.8;
  // Characters beyond ASCII may be double width.
  const auto cells = std::min(text.size(), 2 * characterCount(text));
  return static_cast<int>(static_cast<double>(cells) * kCharacterWidth) + 1;
}

std::string styleOf(Scene::Line::Mark mark) {
  if (mark == Scene::Line::Mark::None) return "";
  return fmt::format(R"(fill="{}")", mark == Scene::Line::Mark::Fault ? kFaultColour : kBottleneckColour);
}

/// Breaks long lines, after a comma or space where there is one.
std::vector<Scene::Line> wrapped(const std::vector<Scene::Line>& lines) {
  std::vector<Scene::Line> pieces;
  for (const auto& [text, mark] : lines) {
    std::string_view line = text;
    while (line.size() > kLongestLine) {
      auto cut = line.find_last_of(", ", kLongestLine - 1) + 1;
      if (cut == 0) cut = kLongestLine;
      cut = startOfCharacter(line, cut);
      pieces.emplace_back(std::string(line.substr(0, cut)), mark);
      line.remove_prefix(cut);
    }
    pieces.emplace_back(std::string(line), mark);
  }
  return pieces;
}

class SvgDrawing {
 public:
  explicit SvgDrawing(const Scene& scene) : scene_(scene), places_(scene.boxes.size()) {}

  std::string draw() {
    placeColumns();
    bottom_ = kMargin + (scene_.title.empty() ? 0 : 2 * kLineHeight);
    if (!scene_.title.empty()) text(kMargin, kMargin + kLineHeight, scene_.title, R"(font-weight="bold")");
    for (std::size_t id = 0; id < places_.size(); ++id) {
      if (scene_.boxes[id].parent) continue;
      placeRows(id);
      bottom_ += 2 * kRowGap;
    }
    drawCpuLink();
    drawTies();
    for (std::size_t id = 0; id < places_.size(); ++id) drawBox(id);
    drawLegend();
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="11">)"
        "\n<rect width=\"{0}\" height=\"{1}\" fill=\"#ffffff\"/>\n{2}</svg>\n",
        right_ + kMargin, bottom_ + kMargin, body_);
  }

 private:
  struct Place {
    std::vector<Scene::Line> lines;
    std::vector<std::size_t> children;
    std::size_t column = 0;
    int x = 0, middle = 0, width = 0, height = 0;
  };

  std::string linkLabel(std::size_t id) const {
    const auto& box = scene_.boxes[id];
    return fmt::format("{}{}{}", box.link, box.isLinkSlow ? " !" : "",
                       box.isLinkBottleneck ? Scene::kBottleneckMark : "");
  }

  /// A column for each depth, and one at the right for all devices.
  void placeColumns() {
    std::size_t last = 1;
    for (std::size_t id = 0; id < places_.size(); ++id) {
      const auto parent = scene_.boxes[id].parent;
      if (!parent) continue;
      places_[*parent].children.push_back(id);
      last = std::max(last, places_[id].column = places_[*parent].column + 1);
    }
    std::vector<int> widths(last + 1);
    std::vector<int> gaps(last + 1);
    for (std::size_t id = 0; id < places_.size(); ++id) {
      auto& place = places_[id];
      if (place.children.empty() && place.column > 0) place.column = last;
      place.lines = wrapped(scene_.boxes[id].lines);
      place.height = static_cast<int>(place.lines.size()) * kLineHeight + kPadding + 2;
      for (const auto& line : place.lines)
        widths[place.column] = std::max(widths[place.column], textWidth(line.text) + 2 * kPadding);
      gaps[place.column] = std::max(gaps[place.column], textWidth(linkLabel(id)) + 2 * kElbow);
    }
    std::vector<int> lefts{kMargin + kElbow};
    for (std::size_t column = 1; column <= last; ++column)
      lefts.push_back(lefts.back() + widths[column - 1] + gaps[column]);
    for (auto& place : places_) {
      place.x = lefts[place.column];
      place.width = widths[place.column];
    }
    right_ = lefts.back() + widths.back();
  }

  /// Each subtree gets a band of its own, as tall as its children or its own box need.
  void placeRows(std::size_t id) {
    auto& place = places_[id];
    const int top = bottom_;
    for (const auto child : place.children) placeRows(child);
    place.middle = top + place.height / 2;
    if (!place.children.empty()) {
      place.middle = std::max(
          place.middle, (places_[place.children.front()].middle + places_[place.children.back()].middle) / 2);
    }
    bottom_ = std::max(bottom_, place.middle + place.height / 2 + kRowGap);
  }

  void text(int x, int y, std::string_view content, std::string_view attributes = "") {
    body_ += fmt::format(R"(<text x="{}" y="{}"{}{}>)", x, y, attributes.empty() ? "" : " ", attributes);
    appendXmlText(body_, content);
    body_ += "</text>\n";
    right_ = std::max(right_, x + textWidth(content));
  }

  void line(const std::string& path, std::string_view colour, double width = 1.2, double opacity = 1) {
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-opacity="{}"/>)"
                         "\n",
                         path, colour, width, opacity);
  }

  void missingLine(const std::string& path) {
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="2" stroke-dasharray="5 4"/>)"
                         "\n",
                         path, kFaultColour);
  }

  void rectangle(int x, int y, int width, int height, std::string_view fill, bool hasFault = false) {
    body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="4" fill="{}" stroke="{}"{}/>)"
                         "\n",
                         x, y, width, height, fill, hasFault ? kFaultColour : "#607d8b",
                         hasFault ? R"( stroke-width="3")" : "");
  }

  void drawBox(std::size_t id) {
    constexpr std::array<std::string_view, 5> kFills{"#e3e9f7", "#f2f2f2", "#dff2df", "#fff1d6", "#ffffff"};
    const auto& box = scene_.boxes[id];
    const auto& place = places_[id];
    if (box.parent) {
      const auto& parent = places_[*box.parent];
      const int elbow = parent.x + parent.width + kElbow;
      line(fmt::format("M{} {}H{}V{}", elbow - kElbow, parent.middle, elbow, place.middle), "#607d8b");
      const bool isMarked = box.isLinkSlow || box.isLinkBottleneck;
      const auto mark = box.isLinkBottleneck ? kBottleneckColour : kFaultColour;
      line(fmt::format("M{} {}H{}", elbow, place.middle, place.x), isMarked ? mark : "#607d8b",
           isMarked ? 2.4 : 1.2);
      const auto label = linkLabel(id);
      if (!label.empty())
        text(place.x - textWidth(label) - 5, place.middle - 5, label,
             fmt::format(R"(fill="{}")", isMarked ? mark : "#455a64"));
    }
    const int top = place.middle - place.height / 2;
    rectangle(place.x, top, place.width, place.height, kFills.at(static_cast<std::size_t>(box.shape)),
              box.hasFault);
    for (std::size_t i = 0; i < place.lines.size(); ++i) {
      text(place.x + kPadding, top + static_cast<int>(i + 1) * kLineHeight + 1, place.lines[i].text,
           i == 0 ? R"(font-weight="bold")" : styleOf(place.lines[i].mark));
    }
  }

  void drawCpuLink() {
    const Place* previous = nullptr;
    for (std::size_t id = 0; id < places_.size(); ++id) {
      const auto& place = places_[id];
      if (place.column > 0) continue;
      if (previous != nullptr && scene_.boxes[id - 1].host == scene_.boxes[id].host)
        line(fmt::format("M{} {}H{}V{}H{}", place.x, previous->middle, kMargin, place.middle, place.x),
             "#3949ab", 2);
      previous = &place;
    }
  }

  void drawTies() {
    if (scene_.ties.empty()) return;
    const int edge = places_[scene_.ties.front().from].x + places_[scene_.ties.front().from].width;
    int outermost = edge;
    for (const auto& tie : scene_.ties) {
      if (!tie.to) continue;
      const int from = places_[tie.from].middle;
      const int to = places_[*tie.to].middle;
      const int bulge = 24 + std::min(std::abs(to - from) / 4, 320);
      const auto arc = fmt::format("M{0} {1}C{2} {1} {2} {3} {0} {3}", edge, from, edge + bulge, to);
      if (tie.count == 0) {
        missingLine(arc);
      } else {
        line(arc, colourOf(tie), strokeFor(tie.count), 0.55);
      }
      outermost = std::max(outermost, edge + bulge * 3 / 4 + 4);
    }
    right_ = std::max(right_, outermost);
    int longestLabel = 0;
    for (const auto& tie : scene_.ties)
      longestLabel = std::max(longestLabel, tie.to ? 0 : textWidth(switchLabelOf(tie)));
    drawGpuSwitch(edge, outermost + longestLabel + 3 * kElbow);
  }

  void drawGpuSwitch(int edge, int x) {
    std::set<int> heights;
    for (const auto& tie : scene_.ties) {
      if (tie.to) continue;
      const int y = places_[tie.from].middle;
      heights.insert(y);
      line(fmt::format("M{} {}H{}", edge, y, x), colourOf(tie), 2);
      const auto label = switchLabelOf(tie);
      text(x - textWidth(label) - kElbow, y - 5, label, fmt::format(R"(fill="{}")", colourOf(tie)));
    }
    if (heights.empty()) return;
    const int width = textWidth("NVSwitch") + 2 * kPadding;
    rectangle(x, *heights.begin() - kLineHeight, width,
              *heights.rbegin() - *heights.begin() + 2 * kLineHeight, "#dff2df");
    text(x + kPadding, (*heights.begin() + *heights.rbegin()) / 2 + 4, "NVSwitch", R"(font-weight="bold")");
    right_ = std::max(right_, x + width);
  }

  std::string_view colourOf(const Scene::Tie& tie) const {
    return tie.isBottleneck                        ? kBottleneckColour
           : scene_.showsLoads && tie.load.empty() ? kIdleColour
                                                   : kTieColour;
  }

  static std::string loadTextOf(const Scene::Tie& tie) {
    return tie.load.empty() ? ""
                            : fmt::format(": {}{}", tie.load, tie.isBottleneck ? Scene::kBottleneckMark : "");
  }

  static std::string switchLabelOf(const Scene::Tie& tie) {
    return fmt::format("x{}{}", tie.count, loadTextOf(tie));
  }

  static double strokeFor(std::int64_t count) {
    return 0.6 + 0.6 * static_cast<double>(std::clamp<std::int64_t>(count, 1, 6));
  }

  void drawLegend() {
    const auto entry = [&](std::string_view colour, double width, const std::string& meaning) {
      bottom_ += kLineHeight + 2;
      line(fmt::format("M{} {}h24", kMargin, bottom_ - 4), colour, width);
      text(kMargin + 32, bottom_, meaning, R"(fill="#455a64")");
    };
    std::map<std::pair<std::int64_t, std::string>, const Scene::Tie*> kinds;
    for (const auto& tie : scene_.ties) {
      if (tie.to) kinds.try_emplace({tie.count, loadTextOf(tie)}, &tie);
    }
    if (kinds.erase({0, ""}) > 0) {
      bottom_ += kLineHeight + 2;
      missingLine(fmt::format("M{} {}h24", kMargin, bottom_ - 4));
      text(kMargin + 32, bottom_, scene_.tieName + " missing", R"(fill="#455a64")");
    }
    for (const auto& [kind, tie] : kinds)
      entry(colourOf(*tie), strokeFor(tie->count),
            fmt::format("{} x{}{}{}", scene_.tieName, tie->count, kind.second,
                        scene_.showsLoads && tie->load.empty() ? ": idle" : ""));
    if (scene_.showsLoads)
      entry(kBottleneckColour, 2.4,
            "* the bottleneck; each load is that of the rings, in the busier direction");
    if (std::any_of(scene_.boxes.begin(), scene_.boxes.end(),
                    [](const auto& box) { return box.isLinkSlow; })) {
      entry(kFaultColour, 2.4, "! below its maximum or its peers, or far below a device behind it");
    }
  }

  const Scene& scene_;
  std::vector<Place> places_;
  std::string body_;
  int right_ = 0;
  int bottom_ = 0;
};

}  // namespace

std::string renderSvg(const Scene& scene) {
  return SvgDrawing(scene).draw();
}

}  // namespace topo
