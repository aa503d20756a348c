#include "history/runner.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "base/error.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  return std::string(Digits(bytes.begin()), Digits(bytes.end())).append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace

Environment trusting_the_workspace(Environment environment) {
  const std::string named = variable(environment, "GITHUB_WORKSPACE");
  if (named.empty() || environment.contains("GIT_DIR")) return environment;
  const fs::path workspace = fs::weakly_canonical(named);
  fs::path folder = fs::current_path();
  if (const fs::path inside = folder.lexically_relative(workspace); inside.empty() || *inside.begin() == "..")
    return environment;
  for (; !fs::exists(folder / ".git"); folder = folder.parent_path()) {
    if (folder != workspace && folder.has_relative_path()) continue;
    throw Error(
        "{} has no .git, which the history needs. Without git 2.18 or later in the job's image, actions/checkout only "
        "downloads the files, so install git before that step. For a checkout with a path, set working-directory",
        fs::current_path().string());
  }
  environment["GIT_DIR"] = folder / ".git";
  environment["GIT_WORK_TREE"] = folder;
  return environment;
}

std::optional<std::string> token_setting(const Environment& environment, const std::string& url) {
  const std::string token(trim(variable(environment, "GITHUB_TOKEN")));
  std::string server = variable(environment, "GITHUB_SERVER_URL");
  if (!server.ends_with('/')) server += '/';
  if (token.empty() || !server.starts_with("http") || !url.starts_with(server)) return std::nullopt;
  return fmt::format("http.{}.extraheader\nAUTHORIZATION: basic {}", server, base64("x-access-token:" + token));
}

}  // namespace inferbudget
