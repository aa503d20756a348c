#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "gate/verdict.hpp"
#include "history/process.hpp"
#include "support.hpp"

namespace inferbudget::test {

struct Result {
  int status = 0;
  /// Standard output, then standard error.
  std::string said;
  Verdict verdict;

  /// The checks' verdicts: "pass fail".
  [[nodiscard]] std::string outcomes() const;
};

/// A temporary current folder in which to run the program, in process.
class Sandbox {
 public:
  explicit Sandbox(std::initializer_list<std::pair<std::string, std::string>> files = {});
  Sandbox(const std::string& name, const std::string& text) : Sandbox() { write(name, text); }
  ~Sandbox() { std::filesystem::current_path(before_); }
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// Arguments are separated by spaces.
  [[nodiscard]] Result run(const std::string& arguments) const;
  /// `check` with these budgets, each on a line in flow style, and its JSON report read back.
  [[nodiscard]] Result check(const std::string& budgets, const std::string& arguments) const;

 private:
  TemporaryFolder folder_;
  std::filesystem::path before_ = std::filesystem::current_path();
};

/// JSON Lines with one field.
std::string records(std::string_view field, const std::vector<double>& values);

}  // namespace inferbudget::test
