#include "sandbox.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "cli/program.hpp"
#include "report/report.hpp"

namespace inferbudget::test {

std::string Result::outcomes() const {
  Strings names;
  for (const Check& check : verdict.checks) names.emplace_back(name_of(check.outcome));
  return join(names, " ");
}

Sandbox::Sandbox(std::initializer_list<std::pair<std::string, std::string>> files) {
  std::filesystem::current_path(folder_.path());
  for (const auto& [name, text] : files) write(name, text);
}

void Sandbox::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder_.path() / name).parent_path());
  std::ofstream(folder_.path() / name) << text;
}

std::string Sandbox::read(const std::string& name) const { return Stream::open(folder_.path() / name).rest(); }

Result Sandbox::run(const std::string& arguments) const {
  std::ostringstream out;
  std::ostringstream err;
  Console console{out, err, {{"PWD", folder_.path()}}};
  const auto words = split(arguments, ' ');
  const int status = run_program({words.begin(), words.end()}, console);
  return {status, out.str() + err.str()};
}

Result Sandbox::check(const std::string& budgets, const std::string& arguments) const {
  write("inferbudget.yaml", "budgets:\n- {" + replace_all(budgets, "\n", "}\n- {") + "}\n");
  Result result = run("check " + arguments + " --json out.json");
  result.verdict = parse_json_report(read("out.json"), "out.json");
  CHECK(result.status == result.verdict.exit_status());
  return result;
}

std::string records(std::string_view field, const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += fmt::format("{{\"{}\": {}}}\n", field, value);
  return text;
}

}  // namespace inferbudget::test
