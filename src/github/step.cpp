#include "github/step.hpp"

#include <fstream>

#include "base/error.hpp"
#include "github/event.hpp"
#include "report/report.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

void append(const Environment& environment, const std::string& name, const std::string& text) {
  const std::string path = variable(environment, name);
  if (path.empty()) return;
  if (!(std::ofstream(path, std::ios::app) << text << std::flush)) throw Error("{} ({}) cannot be written", path, name);
}

}  // namespace

std::string workflow_command(std::string_view name, std::string_view message,
                             const std::map<std::string, std::string>& properties) {
  const auto escape = [](std::string_view text) { return replace_all(printable(text), "%", "%25"); };
  Strings pairs;
  for (const auto& [key, value] : properties)
    pairs.push_back(key + "=" + replace_all(replace_all(escape(value), ":", "%3A"), ",", "%2C"));
  Strings lines;
  for (const std::string_view line : split(message, '\n')) lines.push_back(escape(line));
  return fmt::format("::{}{}{}::{}\n", name, pairs.empty() ? "" : " ", join(pairs, ","), join(lines, "%0A"));
}

std::string annotations(const Verdict& verdict, const Environment& environment) {
  constexpr int kShownOfEachLevel = 10;
  const std::string workspace = variable(environment, "GITHUB_WORKSPACE");
  std::error_code ignored;
  const std::string file =
      std::filesystem::proximate(verdict.budget_path, workspace.empty() ? "." : workspace, ignored).string();
  std::map<std::string, int> shown;
  std::string commands;
  for (const Check* check : by_importance(verdict)) {
    const std::string level = check->outcome <= Outcome::fail ? "error" : "warning";
    if (check->outcome > Outcome::inconclusive || ++shown[level] > kShownOfEachLevel) continue;
    std::map<std::string, std::string> properties{{"title", shorten(check->title(), 200)}};
    if (check->line > 0) properties.insert({{"file", file}, {"line", std::to_string(check->line)}});
    Strings lines = check->causes;
    lines.insert(lines.begin(), check->reason);
    commands += workflow_command(level, shorten(join(lines, "\n"), 3000), properties);
  }
  return commands;
}

void append_summary(const Verdict& verdict, const Environment& environment) {
  append(environment, "GITHUB_STEP_SUMMARY", markdown_report(verdict, kSummaryBytes));
}

void set_outputs(const std::map<std::string, std::string>& outputs, const Environment& environment) {
  for (const auto& [name, value] : outputs)
    append(environment, "GITHUB_OUTPUT", fmt::format("{}={}\n", name, printable(value)));
}

}  // namespace inferbudget
