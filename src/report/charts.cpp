#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/words.hpp"

namespace inferbudget {
namespace {

/// Maps values onto pixels, with a little room at both ends.
class Axis {
 public:
  Axis(const std::vector<double>& values, double from_pixel, double to_pixel) : from_(from_pixel), to_(to_pixel) {
    const auto [least, most] = std::ranges::minmax(values);
    const double room = std::max({(most - least) * 0.06, std::abs(most) * 0.01, most == 0 ? 1.0 : 0.0});
    low_ = least >= 0 ? std::max(0.0, least - room) : least - room;
    high_ = most + room;
  }

  [[nodiscard]] int at(double value) const {
    const double share = (value - low_) / (high_ - low_);
    return static_cast<int>(std::lround(from_ + (to_ - from_) * (share > 0 ? std::min(share, 1.0) : 0)));
  }

  /// Two to five round values.
  [[nodiscard]] std::vector<double> ticks() const {
    const double power = std::pow(10, std::floor(std::log10((high_ - low_) / 2)));
    const double spans = (high_ - low_) / power;
    const double step = power * (spans > 10 ? 5 : spans > 4 ? 2 : 1);
    std::vector<double> ticks;
    for (int i = 0; i < 5 && (std::ceil(low_ / step) + i) * step <= high_; ++i)
      ticks.push_back((std::ceil(low_ / step) + i) * step);
    return ticks;
  }

 private:
  double from_;
  double to_;
  double low_;
  double high_;
};

std::string svg(int width, int height, std::string_view label, const std::string& body) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", width, height, label, body);
}

std::string line(std::string_view style, int x1, int y1, int x2, int y2) {
  return fmt::format(R"(<path class="{}" d="M{} {}L{} {}"/>)", style, x1, y1, x2, y2);
}

std::string text(std::string_view style, int x, int y, std::string_view words) {
  return fmt::format(R"(<text class="{}" x="{}" y="{}">{}</text>)", style, x, y, escape_html(words));
}

/// A limit far from the values would squeeze them flat, so it is drawn only if it is near.
std::vector<double> with_near_limits(std::vector<double>& values, std::optional<double> min,
                                     std::optional<double> max) {
  const auto [least, most] = std::ranges::minmax(values);
  const double reach = std::max(3 * (most - least), std::abs(most) / 2);
  std::vector<double> limits;
  for (const auto& limit : {min, max}) {
    if (limit && *limit >= least - reach && *limit <= most + reach) limits.push_back(*limit);
  }
  values.insert(values.end(), limits.begin(), limits.end());
  return limits;
}

struct Box {
  double whisker_low, low, middle, high, whisker_high, value;
};

std::optional<Box> box_of(const Series* series, Stat stat) {
  if (!series || (!stat.percent() && stat != Stat::mean) || !series->value(stat)) return std::nullopt;
  const double middle = series->value(Stat::median).value_or(series->value(stat).value_or(0));
  const auto at = [&](Stat name) { return series->value(name).value_or(middle); };
  return Box{at(Stat::at(5)),
             at(Stat::at(25)),
             middle,
             at(Stat::at(75)),
             series->value(Stat::at(95)).value_or(at(Stat::at(99))),
             at(stat)};
}

constexpr int kWidth = 420;
constexpr int kLeft = 64;

std::string series_chart(const Trend& trend, int width, bool marks_last) {
  constexpr int kBottom = 108;
  std::vector<double> values;
  for (const Trend::Point& point : trend.points) values.push_back(point.value);
  for (const Trend::Level& level : trend.levels) values.insert(values.end(), {level.low, level.high});
  const std::vector<double> limits = with_near_limits(values, trend.min, trend.max);
  const Axis y(values, kBottom, 12);
  const auto x = [&](std::size_t i) {
    return kLeft + 6 +
           static_cast<int>(i * static_cast<std::size_t>(width - kLeft - 16) /
                            std::max<std::size_t>(trend.points.size() - 1, 1));
  };
  std::string body;
  for (const double tick : y.ticks()) {
    body += line("grid", kLeft, y.at(tick), width, y.at(tick)) +
            text("end", kLeft - 6, y.at(tick) + 4, format_quantity(tick, trend.kind));
  }
  for (std::size_t i = 0; i < trend.levels.size(); ++i) {
    const Trend::Level& level = trend.levels[i];
    body += fmt::format(R"(<path class="band" d="M{} {}H{}V{}H{}Z"/>)", x(level.first), y.at(level.high), x(level.last),
                        y.at(level.low), x(level.first));
    if (i == 0) continue;
    const int between = (x(trend.levels[i - 1].last) + x(level.first)) / 2;
    body += fmt::format("<g><title>{}</title>{}</g>", escape_html(describe_step(trend, i)),
                        line("step", between, 8, between, kBottom));
  }
  for (const double limit : limits)
    body += line("limit", kLeft, y.at(limit), width, y.at(limit)) + text("bad", kLeft + 4, y.at(limit) - 3, "limit");
  body += R"(<path class="trace" d=")";
  for (std::size_t i = 0; i < trend.points.size(); ++i)
    body += fmt::format("{}{} {}", i == 0 ? 'M' : 'L', x(i), y.at(trend.points[i].value));
  body += R"("/>)";
  if (marks_last)
    body += fmt::format(R"(<circle class="now" cx="{}" cy="{}" r="4"/>)", x(trend.points.size() - 1),
                        y.at(trend.points.back().value));
  body += text("", kLeft, 125, trend.points.front().commit.substr(0, 8)) +
          text("end", width - 2, 125, trend.points.back().commit.substr(0, 8));
  return svg(width, 130, "History", body);
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string out;
  for (const char c : printable(text))
    out += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : c == '"' ? "&quot;" : std::string(1, c);
  return out;
}

std::string distribution_chart(const Check& check) {
  const auto now = box_of(check.series, check.stat);
  const auto before = box_of(check.baseline_series, check.stat);
  if (!now || check.metric.is_tally()) return "";
  std::vector<double> values;
  for (const auto& box : {now, before}) {
    if (box) values.insert(values.end(), {box->whisker_low, box->whisker_high, box->value});
  }
  const std::vector<double> limits = with_near_limits(values, check.min, check.max);
  const Axis x(values, kLeft, kWidth - 20);
  const int bottom = before ? 108 : 68;
  std::string body;
  for (const double tick : x.ticks()) {
    body += line("grid", x.at(tick), 16, x.at(tick), bottom) +
            text("middle", x.at(tick), bottom + 17, format_quantity(tick, check.kind));
  }
  const auto draw = [&](const Box& box, std::string_view style, std::string_view label, int y) {
    body += text("end", kLeft - 6, y + 4, label);
    body += fmt::format(
        R"(<g class="{}"><path d="M{} {}H{}"/><path class="box" d="M{} {}H{}v20H{}Z"/><path d="M{} {}v20"/><circle cx="{}" cy="{}" r="4"/></g>)",
        style, x.at(box.whisker_low), y, x.at(box.whisker_high), x.at(box.low), y - 10, x.at(box.high), x.at(box.low),
        x.at(box.middle), y - 10, x.at(box.value), y);
  };
  draw(*now, "now", "this run", 42);
  if (before) draw(*before, "before", "baseline", 82);
  const auto limit_line = [&](double value, std::string_view label) {
    body += line("limit", x.at(value), 16, x.at(value), bottom) + text("middle bad", x.at(value), 11, label);
  };
  for (const double limit : limits) limit_line(limit, "limit");
  if (check.baseline && check.detectable) {
    const double threshold = *check.baseline * (1 + *check.detectable);
    const bool has_room = limits.empty() || std::abs(x.at(limits[0]) - x.at(threshold)) > 40;
    if (has_room && threshold >= std::ranges::min(values) && threshold <= std::ranges::max(values))
      limit_line(threshold, format_change(*check.detectable));
  }
  return svg(kWidth, bottom + 22, "Distribution", body);
}

std::string history_chart(const Check& check) {
  if (check.history.size() < 2 || !check.value) return "";
  Trend trend{.kind = check.kind, .max = check.max, .min = check.min};
  for (const double value : check.history) trend.points.push_back({"oldest", value});
  trend.points.push_back({"this run", *check.value});
  return series_chart(trend, kWidth, true);
}

std::string trend_chart(const Trend& trend) { return series_chart(trend, kWidth, false); }

}  // namespace inferbudget
