#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "history/process.hpp"

namespace inferbudget {

/// The checkout that the program runs in, which is only read, and a scratch repository with the same credentials, into
/// which everything is fetched. So the checkout's work tree, index, refs and depth stay as they are.
class Repository {
 public:
  /// A remote's name or URL. A checkout with no remote at all is its own.
  Repository(const std::string& remote, Environment environment);

  /// The commit that a revision names. A full hash need not be in the checkout.
  [[nodiscard]] std::string resolve(const std::string& revision) const;
  [[nodiscard]] Strings parents(const std::string& commit) const;
  /// The commit and its ancestors, newest first.
  [[nodiscard]] Strings ancestors(const std::string& commit, std::size_t most) const;
  /// The newest ancestor of `target` that `commit` has too.
  [[nodiscard]] std::string merge_base(const std::string& commit, const std::string& target) const;
  /// Whether two commits have an ancestor in common, as far as the checkout knows.
  [[nodiscard]] bool are_related(const std::string& a, const std::string& b) const;
  /// A file as it was in a commit; `path` is relative to the current folder.
  [[nodiscard]] std::optional<std::string> file_at(const std::string& commit, const std::string& path) const;

  /// The files of a commit that the work tree lacks, relative to the current folder.
  [[nodiscard]] Strings files_gone_since(const std::string& commit) const;

  /// The remote's refs that match, each with its commit.
  [[nodiscard]] std::map<std::string, std::string> remote_refs(const std::string& glob) const;
  /// The commit that a ref of the remote points to, if it exists.
  [[nodiscard]] std::optional<std::string> remote_tip(const std::string& ref) const;
  [[nodiscard]] std::string default_branch_tip() const;

  /// Runs git in the scratch repository, where the remote is called "store". `require` fails if git does.
  [[nodiscard]] Finished attempt(Strings arguments, std::string_view input = {}) const;
  std::string require(Strings arguments, std::string_view input = {}) const;
  /// Fetches objects and as little else as the remote allows.
  void fetch(const Strings& objects, std::string_view filter, std::size_t depth) const;

 private:
  [[nodiscard]] Finished in_checkout(Strings arguments) const;

  Environment checkout_environment_;
  Environment scratch_environment_;
  TemporaryFolder scratch_;
  std::string prefix_;
  bool is_shallow_ = false;
  bool is_own_remote_ = false;
};

/// git's complaint on one line, without credentials.
std::string complaint_of(const Finished& git);

}  // namespace inferbudget
