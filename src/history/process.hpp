#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace inferbudget {

using Environment = std::map<std::string, std::string>;
Environment current_environment();
/// A variable's value, or nothing.
std::string variable(const Environment& environment, const std::string& name);

/// Starts a program from the PATH on these three descriptors, with no signal blocked or ignored.
pid_t spawn(const Strings& command, const Environment& environment, int input, int output, int errors, bool own_group);

struct Finished {
  bool succeeded = false;
  std::string output;
  std::string errors;
};
Finished capture(const Strings& command, const Environment& environment, std::string_view input = {});

/// A new folder that goes, with its content, when this does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace inferbudget
