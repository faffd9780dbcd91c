// This is the report as one page, with inline SVG and no script, so that it can be mailed or
// archived.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "load/report.h"

namespace mobmind::sample {

namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mobmind load test</title>
<style>
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2230; --dim: #5d6779;
  --rule: #e1e4ea; --first: #2563c9; --second: #c9620c; --good: #157a3e; --bad: #c22a2a; }
@media (prefers-color-scheme: dark) { :root { --page: #12151b; --card: #1b2029; --ink: #e6e9ef;
  --dim: #98a2b3; --rule: #2d3441; --first: #6ea8ff; --second: #f5a454; --good: #4cc97f;
  --bad: #ff7b72; } }
body { max-width: 1120px; margin: 0 auto; padding: 28px 20px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; } h2 { margin: 0 0 6px; font-size: 15px; }
p { margin: 4px 0 0; color: var(--dim); } ul { margin: 0; padding-left: 20px; }
.good { color: var(--good); } .bad { color: var(--bad); }
.tiles, .cards { display: grid; gap: 14px; margin: 14px 0; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)); }
.cards { grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); }
section { padding: 14px 16px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 8px; overflow-x: auto; }
.tiles b { font-size: 26px; } .tiles p { margin: 0; }
table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal; }
th, td { padding: 5px 0 5px 10px; text-align: right; font-variant-numeric: tabular-nums; }
tr + tr { border-top: 1px solid var(--rule); }
th { color: var(--dim); font-weight: 400; } th:first-child { padding-left: 0; text-align: left; }
svg { display: block; width: 100%; } text { fill: var(--dim); font-size: 11px; }
line { stroke: var(--rule); } .ramp { fill: var(--rule); opacity: .45; }
polyline { fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round;
  stroke-linecap: round; }
.line0 { color: var(--first); } .line1 { color: var(--second); }
h2 span { float: right; margin-left: 12px; font-size: 13px; font-weight: 400; }
</style></head><body>
)";

constexpr double kLeft = 46;
constexpr double kRight = 486;
constexpr double kTop = 10;
constexpr double kBottom = 170;

struct Point {
  double x = 0;
  double y = 0;
};

struct Line {
  const char* label;
  std::vector<Point> points;
};

struct Plot {
  const char* title;
  const char* x_unit;
  std::vector<Line> lines;
  double ramp_end = 0;
};

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    is_markup ? out += fmt::format("&#{};", int{c}) : out += c;
  }
  return out;
}

// This is 1, 2 or 5 times a power of ten, giving at most five steps up to `most`.
double step_for(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 5)));
  for (const double factor : {1, 2, 5}) {
    if (most / (power * factor) <= 5) return power * factor;
  }
  return power * 10;
}

std::string axis_label(double value) {
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  return value >= 1e3 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

std::string svg_of(const Plot& plot) {
  Point most;
  for (const Line& line : plot.lines) {
    for (const Point& point : line.points)
      most = {std::max(most.x, point.x), std::max(most.y, point.y)};
  }
  if (most.x == 0) return "<p>No samples.</p>";
  if (most.y == 0) most.y = 1;
  const Point step{step_for(most.x), step_for(most.y)};
  const int rows = static_cast<int>(std::ceil(most.y / step.y));
  const auto x_at = [&](double x) { return kLeft + x / most.x * (kRight - kLeft); };
  const auto y_at = [&](double y) { return kBottom - y / (rows * step.y) * (kBottom - kTop); };

  std::string svg = fmt::format(R"(<svg viewBox="0 0 505 192" role="img" aria-label="{}">)"
                                R"(<rect class="ramp" x="{}" y="{}" width="{:.1f}" height="{}"/>)",
                                plot.title, kLeft, kTop,
                                x_at(std::min(plot.ramp_end, most.x)) - kLeft, kBottom - kTop);
  for (int i = 0; i <= rows; ++i) {
    svg += fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
                       R"(<text x="{0}" y="{2:.1f}" dx="-6" dy="4" text-anchor="end">{3}</text>)",
                       kLeft, kRight, y_at(i * step.y), axis_label(i * step.y));
  }
  for (int i = 0; i * step.x <= most.x; ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" dy="16" text-anchor="middle">{:g}{}</text>)",
                       x_at(i * step.x), kBottom, i * step.x, plot.x_unit);
  }
  for (std::size_t i = plot.lines.size(); i-- > 0;) {
    svg += fmt::format(R"(<polyline class="line{}" points=")", i);
    for (const Point& point : plot.lines[i].points) {
      svg += fmt::format("{:.1f},{:.1f} ", x_at(point.x), y_at(point.y));
    }
    svg += "\"/>";
  }
  return svg + "</svg>";
}

std::string card_of(const Plot& plot) {
  std::string legend;
  for (std::size_t i = 0; plot.lines.size() > 1 && i < plot.lines.size(); ++i) {
    legend += fmt::format(R"(<span class="line{}">&#9679; {}</span>)", i, plot.lines[i].label);
  }
  return fmt::format("<section><h2>{}{}</h2>{}</section>\n", plot.title, legend, svg_of(plot));
}

template <class Value>
Line over_time(const Report& report, const char* label, Value Second::*member) {
  Line line{label, {}};
  for (const Second& second : report.timeline) {
    const std::optional<double> value = second.*member;
    if (value) line.points.push_back({second.time, *value});
  }
  return line;
}

Plot by_percentile(const char* title, const Samples& samples) {
  Line line{title, {}};
  for (int half = 0; half <= 200 && samples.count() > 0; ++half) {
    line.points.push_back({half / 2.0, *samples.percentile(half / 2.0)});
  }
  return {title, "%", {line}};
}

std::vector<Plot> plots_of(const Report& report) {
  const auto timed = [&](const char* title, std::vector<Line> lines) {
    return Plot{title, " s", std::move(lines), report.ramp_seconds};
  };
  return {
      timed("Reaction time (ms)", {over_time(report, "median", &Second::reaction_p50_ms),
                                   over_time(report, "worst", &Second::reaction_max_ms)}),
      timed("Tick time (ms)", {over_time(report, "median", &Second::tick_p50_ms),
                               over_time(report, "worst", &Second::tick_max_ms)}),
      by_percentile("Reaction time by percentile (ms)", report.reaction_ms),
      by_percentile("Tick time by percentile (ms)", report.tick_ms),
      timed("Events received a second", {over_time(report, "", &Second::events_per_second)}),
      timed("Bytes received a second", {over_time(report, "", &Second::bytes_per_second)}),
      timed("Connected", {over_time(report, "clients", &Second::clients),
                          over_time(report, "players", &Second::players)}),
      by_percentile("Bytes a second per client, by percentile", report.client_bytes_per_second)};
}

std::string tiles_of(const Report& report) {
  const auto tile = [](const char* label, const std::string& value, const char* unit) {
    return fmt::format("<section><p>{}</p><b>{}</b> {}</section>", label, value, unit);
  };
  const std::optional<double> bytes = report.client_bytes_per_second.percentile(50);
  return tile("Reaction p99", rounded(report.reaction_ms.percentile(99)), "ms") +
         tile("Tick p99", rounded(report.tick_ms.percentile(99)), "ms") +
         tile("Median client", bytes ? rounded(*bytes / 1000) : "-", "kB/s") +
         tile("Violations", std::to_string(report.violations), "") +
         tile("Disconnects", std::to_string(report.disconnects), "");
}

std::string tables_of(const Report& report) {
  std::string html = "<section><h2>Percentiles</h2><table><tr><th></th><th>samples</th>";
  for (const Percentile& each : kPercentiles) html += fmt::format("<th>{}</th>", each.key);
  for (const Distribution& row : distributions_of(report)) {
    html += fmt::format("</tr><tr><th>{}</th><td>{}</td>", row.label, row.samples.count());
    for (const Percentile& each : kPercentiles) {
      html += fmt::format("<td>{}</td>", rounded(row.samples.percentile(each.percent)));
    }
  }
  html += "</tr></table></section>\n<section><h2>Counts</h2><table>";
  for (const auto& fact : facts_of(report)) {
    html += fmt::format("<tr><th>{}</th><td>{}</td></tr>", fact.first, escaped(fact.second));
  }
  return html + "</table></section>\n";
}

std::string trouble_of(const char* title, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string html =
      fmt::format(R"(<div class="cards"><section><h2 class="bad">{}</h2><ul>)", title);
  for (const std::string& line : lines) html += "<li>" + escaped(line) + "</li>";
  return html + "</ul></section></div>\n";
}

}  // namespace

std::string html_of(const Report& report) {
  const bool passed = report.failures.empty();
  std::string html(kHead);
  html += fmt::format(R"(<h1>Load test <span class="{}">{}</span></h1><p>{}, on {}</p>)",
                      passed ? "good" : "bad", passed ? "passed" : "failed",
                      escaped(headline_of(report)), escaped(report.server));
  html += trouble_of("Why it failed", report.failures);
  html += trouble_of("The first violations", report.first_violations);
  html += R"(<div class="tiles">)" + tiles_of(report) + R"(</div><div class="cards">)";
  html += tables_of(report);
  for (const Plot& plot : plots_of(report)) html += card_of(plot);
  return html +
         "</div><p>The shaded time is the ramp, which the percentiles leave out. Reaction time "
         "runs "
         "from when a step into a mob's view was due until its target_found came; an unanswered "
         "probe counts with the time that it waited.</p></body></html>\n";
}

}  // namespace mobmind::sample
