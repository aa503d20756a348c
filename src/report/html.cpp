// Both pages are plain HTML and SVG with no script, so they open from a CI artifact and on any static host.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "report/charts.hpp"
#include "report/report.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

/// With two lists of so many lines, each escaped to 3 kB at most, a page stays under 5 MB.
constexpr std::size_t kMostBodyBytes = 4'000'000;
constexpr std::size_t kMostLines = 100;

constexpr unsigned char kStyle[] = {
#embed "page.css"
};

std::string page(std::string_view status, const std::string& key, const std::string& title, const std::string& body) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src "
      "data:\">"
      "<link rel=\"icon\" href=\"data:,\"><title>inferbudget: {1}</title>\n<style>{2}</style></head>\n"
      "<body><header class=\"{0}\"><p>inferbudget{3}</p><h1>{1}</h1></header>\n{4}</body></html>\n",
      status, escape_html(title), std::string(std::from_range, kStyle), key.empty() ? "" : " · " + escape_html(key),
      body);
}

std::string list(std::string_view style, const Strings& lines) {
  std::string items;
  for (const std::string& line : lines | std::views::take(kMostLines))
    items += "<li>" + escape_html(shorten(line, 500)) + "</li>";
  if (lines.size() > kMostLines) items += fmt::format("<li>and {} more</li>", lines.size() - kMostLines);
  return items.empty() ? "" : fmt::format("<ul class=\"{}\">{}</ul>", style, items);
}

std::string figure(std::string_view caption, const std::string& content) {
  return content.empty() ? ""
                         : fmt::format("<figure><figcaption>{}</figcaption>{}</figure>", escape_html(caption), content);
}

std::string bars(const std::vector<Contribution>& parts, Kind kind) {
  double longest = 1e-12;
  for (const Contribution& part : parts) longest = std::max({longest, part.value, part.baseline.value_or(0)});
  const auto bar = [&](std::string_view style, double value) {
    return fmt::format(R"(<i class="{}" style="width:{:.0f}%"></i>)", style,
                       std::clamp(100 * value / longest, 0.0, 100.0));
  };
  std::string rows;
  for (const Contribution& part : parts) {
    rows += fmt::format(R"(<tr><th title="{0}">{0}<td class="bars">{1}{2}<td>{3}<td>{4})", escape_html(part.name),
                        bar("now", part.value), part.baseline ? bar("before", *part.baseline) : "",
                        format_quantity(part.value, kind, 3),
                        part.baseline ? format_difference(part.value - *part.baseline, kind) : "");
  }
  return "<table>" + rows + "</table>";
}

std::string check_html(const Check& check, bool is_open) {
  std::string body;
  Strings lines;
  for (const std::string_view line : split(check.reason, '\n')) lines.push_back(escape_html(line));
  if (!check.reason.empty())
    body += lines.size() > 1 ? "<pre>" + join(lines, "\n") + "</pre>" : "<p>" + lines[0] + "</p>";
  body += list("causes", check.causes);
  Strings small = check.warnings;
  if (const std::string line = confidence(check); !line.empty()) small.insert(small.begin(), line);
  body += list("small", small);
  std::string figures = figure(fmt::format("Samples: p5, quartiles, p95; the dot is the {}", check.stat.name()),
                               distribution_chart(check));
  figures += figure("History", history_chart(check));
  for (const auto& [caption, parts] : check.breakdowns)
    figures += figure(caption, bars(parts, check.series->source->profile ? Kind::time : check.series->kind));
  if (!figures.empty()) body += "<div class=\"figures\">" + figures + "</div>";
  if (body.empty()) body = "<p>Within every limit.</p>";
  return fmt::format(
      "<details class=\"{0}\"{1}><summary><b>{0}</b><span>{2} <small>{3}</small></span><data>{4}</data>"
      "<data>{5}</data><data>{6}</data></summary><div>{7}</div></details>\n",
      name_of(check.outcome), is_open ? " open" : "", escape_html(check.name), escape_html(check.subject),
      quantity_cell(check.value, check.kind), change_cell(check), escape_html(limit_cell(check)), body);
}

}  // namespace

std::string html_report(const Verdict& verdict) {
  constexpr std::size_t kMostOpen = 12;
  std::string body;
  if (!verdict.baseline.empty()) body += "<p class=\"small\">Baseline: " + escape_html(verdict.baseline) + "</p>";
  if (!verdict.loosened.empty())
    body += "<aside><b>This change loosens the budget.</b>" + list("", verdict.loosened) + "</aside>";
  body +=
      "<div class=\"columns\"><b></b><span>Check</span><data>Value</data><data>Change</data><data>Limit</data></div>\n";
  std::size_t position = 0;
  for (const Check* check : by_importance(verdict)) {
    const std::string html = check_html(*check, check->outcome < Outcome::skipped && position < kMostOpen);
    if (body.size() + html.size() > kMostBodyBytes) break;
    body += html;
    ++position;
  }
  if (position < verdict.checks.size())
    body += fmt::format("<p class=\"small\">… and {} more, which the JSON report has.</p>",
                        verdict.checks.size() - position);
  return page(name_of(verdict.signal()), verdict.key, headline(verdict), body + list("small", verdict.notes));
}

std::string html_trends(const std::vector<Trend>& trends, const std::string& key) {
  std::string body =
      "<p class=\"small\">The band holds 95% of unchanged runs. An upright line is a change point.</p><div "
      "class=\"figures\">";
  std::size_t runs = 0;
  for (const Trend& trend : trends) {
    if (body.size() > kMostBodyBytes) {
      body += fmt::format("<p class=\"small\">… and {} more.</p>", &trends.back() - &trend + 1);
      break;
    }
    runs = std::max(runs, trend.points.size());
    Strings steps;
    for (std::size_t i = trend.levels.size() - 1; i > 0 && steps.size() < 5; --i)
      steps.push_back(describe_step(trend, i));
    const Check limits{.kind = trend.kind, .max = trend.max, .min = trend.min};
    body += fmt::format("<section><h2>{}</h2><p><b>{}</b> <small>{}</small></p>{}{}</section>\n",
                        escape_html(trend.title), format_quantity(trend.points.back().value, trend.kind),
                        escape_html(limit_cell(limits)), trend_chart(trend), list("causes", steps));
  }
  return page("trend", key, fmt::format("{} over {}", counted(trends.size(), "check"), counted(runs, "run")),
              body + "</div>");
}

}  // namespace inferbudget
