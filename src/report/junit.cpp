#include <fmt/format.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "report/report.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

std::string details_of(const Check& check) {
  Strings lines;
  for (const std::string_view line : split(check.reason, '\n')) lines.emplace_back(line);
  if (check.value)
    lines.push_back(fmt::format("value {}, limit {}", quantity_cell(check.value, check.kind), limit_cell(check)));
  if (check.baseline)
    lines.push_back(
        fmt::format("baseline {}, change {}", quantity_cell(check.baseline, check.kind), change_cell(check)));
  lines.push_back(confidence(check));
  for (const std::string& cause : check.causes) lines.push_back("cause: " + cause);
  for (const std::string& warning : check.warnings) lines.push_back("warning: " + warning);
  std::erase(lines, "");
  for (std::string& line : lines) line = trim(line).starts_with("::") ? "·" + printable(line) : printable(line);
  return join(lines, "\n");
}

void count_into(pugi::xml_node node, const Verdict& verdict) {
  node.append_attribute("name") = printable(verdict.key.empty() ? "inferbudget" : "inferbudget " + verdict.key).c_str();
  node.append_attribute("tests") = verdict.checks.size();
  node.append_attribute("failures") = verdict.count(Outcome::fail);
  node.append_attribute("errors") = verdict.count(Outcome::error);
  node.append_attribute("time") = "0";
}

}  // namespace

std::string junit_report(const Verdict& verdict) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  count_into(suites, verdict);
  count_into(suite, verdict);
  suite.append_attribute("skipped") = verdict.count(Outcome::skipped) + verdict.count(Outcome::inconclusive);
  std::map<std::string, int> uses;
  for (const Check& check : verdict.checks) {
    // Viewers merge or drop cases that share a name.
    std::string name = printable(check.title());
    for (const std::string base = name; uses[name]++ > 0;) name = fmt::format("{} #{}", base, uses[base]);
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = suite.attribute("name").value();
    test.append_attribute("name") = name.c_str();
    test.append_attribute("time") = "0";
    const bool is_skipped = check.outcome == Outcome::skipped || check.outcome == Outcome::inconclusive;
    const char* const element = check.outcome == Outcome::error  ? "error"
                                : check.outcome == Outcome::fail ? "failure"
                                : is_skipped                     ? "skipped"
                                                                 : "system-out";
    pugi::xml_node result = test.append_child(element);
    if (check.outcome <= Outcome::fail || is_skipped)
      result.append_attribute("message") = printable(split(check.reason, '\n')[0]).c_str();
    result.text() = details_of(check).c_str();
  }
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace inferbudget
