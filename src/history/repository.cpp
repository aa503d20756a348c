#include "history/repository.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/privacy.hpp"
#include "history/runner.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;

Strings lines_of(std::string_view text, char separator = '\n') {
  Strings lines;
  for (const std::string_view line : split(text, separator)) {
    if (!line.empty()) lines.emplace_back(line);
  }
  return lines;
}

bool is_hash(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::string complaint_of(const Finished& git) { return without_secrets(shorten(join(lines_of(git.errors), " "), 500)); }

Repository::Repository(const std::string& remote, Environment environment)
    : checkout_environment_(trusting_the_workspace(std::move(environment))),
      scratch_environment_(checkout_environment_) {
  const Finished found = in_checkout({"rev-parse", "--absolute-git-dir", "--is-shallow-repository",
                                      "--show-object-format", "--show-cdup", "--show-prefix"});
  if (!found.succeeded) throw Error("the history needs a git checkout: {}", complaint_of(found));
  auto facts = split(found.output, '\n');
  facts.resize(5);
  is_shallow_ = facts[1] == "true";
  prefix_ = facts[4];
  const Finished named = in_checkout({"remote", "get-url", "--", remote});
  std::string url = named.succeeded ? std::string(trim(named.output)) : remote;
  is_own_remote_ = !named.succeeded && remote == "origin" && in_checkout({"remote"}).output.empty();
  if (is_own_remote_) url = facts[0];
  if (!url.contains(":")) url = fs::absolute(fs::path(named.succeeded ? facts[3] : "") / url).string();

  // The checkout's credentials travel in the environment, so that they are never written to disk.
  Strings settings = lines_of(in_checkout({"config", "--null", "--local", "--includes", "--get-regexp",
                                           R"(^(http|credential|url)\.|^core\.sshcommand$)"})
                                  .output,
                              '\0');
  settings.insert(settings.end(),
                  {"remote.store.url\n" + url, "protocol.version\n2", "gc.auto\n0", "maintenance.auto\nfalse",
                   "core.hooksPath\n/dev/null", "core.fsync\nnone", "fetch.negotiationAlgorithm\nnoop",
                   "http.lowSpeedLimit\n100", "http.lowSpeedTime\n120"});
  // The server refuses two such headers.
  const bool has_header =
      lower(in_checkout({"config", "--get-urlmatch", "http.extraheader", url}).output).contains("authorization:");
  if (const auto token = has_header ? std::nullopt : token_setting(checkout_environment_, url))
    settings.push_back(*token);
  auto count = static_cast<std::size_t>(parse_number(scratch_environment_["GIT_CONFIG_COUNT"]).value_or(0));
  for (const std::string& setting : settings) {
    const std::size_t end = setting.find('\n');
    scratch_environment_[fmt::format("GIT_CONFIG_KEY_{}", count)] = setting.substr(0, end);
    scratch_environment_[fmt::format("GIT_CONFIG_VALUE_{}", count++)] =
        end == std::string::npos ? "true" : setting.substr(end + 1);
  }
  scratch_environment_["GIT_CONFIG_COUNT"] = std::to_string(count);
  scratch_environment_["GIT_DIR"] = scratch_.path().string();
  scratch_environment_["GIT_TERMINAL_PROMPT"] = "0";
  for (const char* name : {"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"})
    scratch_environment_.erase(name);
  for (const std::string role : {"AUTHOR", "COMMITTER"}) {
    scratch_environment_["GIT_" + role + "_NAME"] = "inferbudget";
    scratch_environment_["GIT_" + role + "_EMAIL"] = "inferbudget@users.noreply.invalid";
  }
  require({"init", "--quiet", "--bare", "--template=", "--object-format=" + std::string(facts[2])});
}

Finished Repository::in_checkout(Strings arguments) const {
  arguments.insert(arguments.begin(), "git");
  return capture(arguments, checkout_environment_);
}

Finished Repository::attempt(Strings arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), "git");
  return capture(arguments, scratch_environment_, input);
}

std::string Repository::require(Strings arguments, std::string_view input) const {
  const std::string verb = arguments[0];
  Finished git = attempt(std::move(arguments), input);
  if (!git.succeeded) throw Error("the history cannot be reached: git {} said: {}", verb, complaint_of(git));
  return std::move(git.output);
}

void Repository::fetch(const Strings& objects, std::string_view filter, std::size_t depth) const {
  Strings arguments{"fetch",
                    "store",
                    "--quiet",
                    "--no-tags",
                    "--no-write-fetch-head",
                    "--recurse-submodules=no",
                    "--stdin",
                    fmt::format("--filter={}", filter)};
  if (depth > 0) arguments.push_back(fmt::format("--depth={}", depth));
  require(arguments, join(objects, "\n") + "\n");
}

std::string Repository::resolve(const std::string& revision) const {
  if (is_hash(revision)) return revision;
  const Finished found = in_checkout({"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"});
  if (found.succeeded) return std::string(trim(found.output));
  if (const auto tip = remote_tip("refs/heads/" + revision.substr(revision.starts_with("origin/") ? 7 : 0)))
    return *tip;
  throw Error("'{}' is no commit here, and no branch of the remote", revision);
}

Strings Repository::parents(const std::string& commit) const {
  // The commit itself names its parents even where a shallow clone hides them.
  const std::string text = in_checkout({"cat-file", "commit", commit}).output;
  Strings found;
  for (const std::string& line : lines_of(std::string_view(text).substr(0, text.find("\n\n")))) {
    if (line.starts_with("parent ")) found.push_back(line.substr(7));
  }
  return found;
}

Strings Repository::ancestors(const std::string& commit, std::size_t most) const {
  const Strings list{"rev-list", "--date-order", fmt::format("--max-count={}", most), commit, "--"};
  if (const Finished local = is_shallow_ ? Finished() : in_checkout(list); local.succeeded)
    return lines_of(local.output);
  fetch({commit}, "tree:0", most);
  return lines_of(require(list));
}

std::string Repository::merge_base(const std::string& commit, const std::string& target) const {
  // Commits that were never pushed are only in the checkout, and what lies beyond a shallow one only on the remote.
  const Strings local = lines_of(in_checkout({"rev-list", "--max-count=100000", commit, "--"}).output);
  for (const std::size_t depth : {200, 100'000}) {
    std::set<std::string> own(local.begin(), local.end());
    for (const std::string& parent : is_shallow_ && !local.empty() ? parents(local.back()) : Strings()) {
      std::ranges::copy(ancestors(parent, depth), std::inserter(own, own.end()));
    }
    const Strings theirs = ancestors(target, depth);
    const auto shared = std::ranges::find_if(theirs, [&](const std::string& one) { return own.contains(one); });
    if (shared != theirs.end()) return *shared;
  }
  throw Error("{} and {} have no commit in common; name the base with --base", commit.substr(0, 7),
              target.substr(0, 7));
}

bool Repository::are_related(const std::string& a, const std::string& b) const {
  return a == b || in_checkout({"merge-base", a, b}).succeeded;
}

std::optional<std::string> Repository::file_at(const std::string& commit, const std::string& path) const {
  const std::string inside =
      (fs::path(prefix_) / fs::absolute(path).lexically_relative(fs::current_path())).lexically_normal().string();
  if (inside.starts_with("..")) return std::nullopt;
  if (Finished local = in_checkout({"cat-file", "blob", commit + ":" + inside}); local.succeeded)
    return std::move(local.output);
  if (in_checkout({"cat-file", "-e", commit}).succeeded) return std::nullopt;
  fetch({commit}, "blob:none", 1);
  if (require({"ls-tree", commit, "--", inside}).empty()) return std::nullopt;
  return require({"cat-file", "blob", commit + ":" + inside});
}

Strings Repository::files_gone_since(const std::string& commit) const {
  Finished listing = in_checkout({"ls-tree", "-r", "-z", "--name-only", "--full-tree", commit});
  if (!listing.succeeded) {
    fetch({commit}, "blob:none", 1);
    listing.output = require({"ls-tree", "-r", "-z", "--name-only", commit});
  }
  Strings gone;
  for (const std::string& file : lines_of(listing.output, '\0')) {
    const fs::path path = fs::path("/" + file).lexically_relative("/" + prefix_);
    if (std::error_code unknown; !fs::exists(fs::symlink_status(path, unknown))) gone.push_back(path);
  }
  return gone;
}

std::map<std::string, std::string> Repository::remote_refs(const std::string& glob) const {
  std::map<std::string, std::string> refs;
  for (const std::string& line : lines_of(require({"ls-remote", "store", glob})))
    refs[line.substr(line.find('\t') + 1)] = line.substr(0, line.find('\t'));
  return refs;
}

std::optional<std::string> Repository::remote_tip(const std::string& ref) const {
  const auto refs = remote_refs(ref);
  return refs.contains(ref) ? std::optional(refs.at(ref)) : std::nullopt;
}

std::string Repository::default_branch_tip() const {
  for (const std::string ref : {"HEAD", "refs/heads/main", "refs/heads/master"}) {
    if (is_own_remote_ && ref == "HEAD") continue;  // That is whatever branch is checked out.
    if (const auto tip = remote_tip(ref)) return *tip;
  }
  throw Error("the remote has no default branch; name the base with --base");
}

}  // namespace inferbudget
