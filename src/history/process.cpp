#include "history/process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "io/stream.hpp"

namespace inferbudget {
namespace {

std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// A child's stream as a nameless file, which unlike a pipe needs nobody to drain it.
class Spool {
 public:
  explicit Spool(std::string_view text = {}) : file_(temporary_file()) {
    const bool written = (text.empty() || std::fwrite(text.data(), text.size(), 1, file_.get()) == 1) &&
                         std::fseek(file_.get(), 0, SEEK_SET) == 0;
    if (!written) throw Error("cannot write a temporary file: {}", std::generic_category().message(errno));
  }

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  [[nodiscard]] std::string text() const {
    std::string text(static_cast<std::size_t>(lseek(descriptor(), 0, SEEK_END)), '\0');
    if (pread(descriptor(), text.data(), text.size(), 0) != static_cast<ssize_t>(text.size()))
      throw Error("cannot read a temporary file");
    return text;
  }

 private:
  std::shared_ptr<std::FILE> file_;
};

}  // namespace

std::string variable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

pid_t spawn(const Strings& command, const Environment& environment, int input, int output, int errors, bool own_group) {
  Strings arguments = command;
  Strings variables;
  for (const auto& [name, value] : environment) variables.push_back(fmt::format("{}={}", name, value));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                           (own_group ? POSIX_SPAWN_SETPGROUP : 0)));
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Error("cannot run {}: {}", command[0], std::generic_category().message(error));
  return child;
}

Finished capture(const Strings& command, const Environment& environment, std::string_view input) {
  const Spool in(input);
  const Spool out;
  const Spool errors;
  int status = 0;
  const pid_t child = spawn(command, environment, in.descriptor(), out.descriptor(), errors.descriptor(), false);
  const bool succeeded = waitpid(child, &status, 0) == child && status == 0;
  return {succeeded, out.text(), errors.text()};
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "inferbudget-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error(Place{pattern}, "{}", std::generic_category().message(errno));
  path_ = std::filesystem::absolute(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace inferbudget
