#include "app/shell.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <thread>

namespace inferbudget {
namespace {

using namespace std::chrono;

/// Signals this process's children, among which are the orphans that it has adopted.
void signal_children(int signal) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto process = parse_number(entry.path().filename().string());
    std::string status;
    if (!process || !std::getline(std::ifstream(entry.path() / "stat"), status)) continue;
    // PID (NAME) STATE PARENT ...
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() > 2 && parse_number(fields[2]) == getpid()) kill(static_cast<pid_t>(*process), signal);
  }
}

/// Asks, then insists. A server that started a session of its own is out of the group, but comes here as an orphan.
void end_descendants(pid_t group) {
  const auto patience = steady_clock::now() + seconds(3);
  kill(-group, SIGTERM);
  for (int round = 0;; ++round) {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    if (ended < 0 || steady_clock::now() > patience + seconds(10)) return;
    const bool insists = steady_clock::now() > patience;
    if (insists) kill(-group, SIGKILL);
    if (insists || round % 50 == 5) signal_children(insists ? SIGKILL : SIGTERM);
    std::this_thread::sleep_for(milliseconds(10));
  }
}

}  // namespace

Shell::Shell() {
  sigemptyset(&awaited_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) sigaddset(&awaited_, signal);
  pthread_sigmask(SIG_BLOCK, &awaited_, &before_);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Shell::~Shell() {
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

std::string Shell::run(const std::string& command, const Environment& environment,
                       steady_clock::time_point deadline) const {
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const pid_t child = spawn({"sh", "-c", command}, environment, nothing, STDERR_FILENO, STDERR_FILENO, true);
  close(nothing);
  std::string failure;
  int status = 0;
  while (failure.empty() && waitpid(child, &status, WNOHANG) == 0) {
    const timespec moment{0, 50'000'000};
    const int signal = sigtimedwait(&awaited_, nullptr, &moment);
    if (signal > 0 && signal != SIGCHLD) failure = "was interrupted";
    if (steady_clock::now() > deadline) failure = "ran past the time limit";
  }
  end_descendants(child);
  if (!failure.empty() || status == 0) return failure;
  return WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                             : fmt::format("exited with {}", WEXITSTATUS(status));
}

}  // namespace inferbudget
