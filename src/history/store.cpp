#include "history/store.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>
#include <unordered_map>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "readers/snapshot/snapshot.hpp"

namespace inferbudget {
namespace {

using namespace std::chrono;

std::string describe_age(std::size_t commits, double recorded) {
  const double hours = (duration<double>(system_clock::now().time_since_epoch()).count() - recorded) / 3600;
  const std::string when = hours < 1    ? "within the hour"
                           : hours < 48 ? counted(static_cast<std::size_t>(hours), "hour") + " ago"
                                        : counted(static_cast<std::size_t>(hours / 24), "day") + " ago";
  return fmt::format("{}, recorded {}",
                     commits == 0 ? "the base commit" : counted(commits, "commit") + " before the base", when);
}

}  // namespace

std::string encode_key(std::string_view key) {
  std::string encoded;
  for (const char c : key.empty() ? "default" : key) {
    const bool is_plain = is_letter(c) || is_digit(c) || c == '_' ||
                          ((c == '-' || c == '.') && !encoded.empty() && !encoded.ends_with(c));
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

Store::Store(const Repository& repository, std::string branch, std::string key)
    : repository_(repository), branch_(std::move(branch)), key_(std::move(key)) {}

void Store::record(const std::string& commit, const std::string& snapshot) const {
  std::random_device random;
  const std::string ref = "refs/heads/" + branch_;
  const std::string path =
      fmt::format("{}/{}/{}-{}-{:08x}.json", encode_key(key_), commit.substr(0, 2), commit,
                  duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count(), random());
  const auto git = [&](Strings arguments, std::string_view input = {}) {
    return std::string(trim(repository_.require(std::move(arguments), input)));
  };
  const std::string blob = git({"hash-object", "-w", "--stdin"}, snapshot);
  std::optional<std::string> tip = repository_.remote_tip(ref);
  for (unsigned attempt = 1, unexplained = 0;; ++attempt) {
    if (tip) repository_.fetch({*tip}, "blob:none", 1);
    git({"read-tree", tip.value_or("--empty")});
    if (!git({"ls-files", "--", path}).empty()) return;  // The last push went through after all.
    if (attempt == 1 && tip && repository_.are_related(*tip, commit) &&
        git({"ls-files", "--", "*/[0-9a-f][0-9a-f]/*-*-*.json"}).empty())
      throw Error("the branch {} holds source code; --branch names a branch for the history alone", branch_);
    git({"update-index", "--add", "--cacheinfo", "100644", blob, path});
    Strings make_commit{"commit-tree", "--no-gpg-sign", "-m",
                        fmt::format("Record {} for {} [skip ci]", commit, encode_key(key_)),
                        git({"write-tree", "--missing-ok"})};
    if (tip) make_commit.insert(make_commit.end(), {"-p", *tip});
    const Finished push = repository_.attempt({"push", "--quiet", "--no-thin", "store", git(make_commit) + ":" + ref});
    if (push.succeeded) return;
    static const RE2 refused_by_rule("(?i)GH013|GH006|rule violation|protected branch");
    if (RE2::PartialMatch(push.errors, refused_by_rule)) {
      throw Error(
          "the run was not recorded, because a ruleset or branch protection covers {}. Exclude that branch from it, "
          "or give the token of an App that may bypass it. git push said: {}",
          branch_, complaint_of(push));
    }
    std::this_thread::sleep_for(milliseconds(random() % (100 * std::min(attempt, 30U))));
    // If nobody else moved the branch, trying again will not help for long.
    const auto previous = std::exchange(tip, repository_.remote_tip(ref));
    unexplained = previous == tip ? unexplained + 1 : 0;
    if (unexplained == 4 || attempt == 200) {
      throw Error("the run was not recorded; does this job have write access (contents: write)? git push said: {}",
                  complaint_of(push));
    }
  }
}

std::string Store::advice(const std::optional<std::string>& tip) const {
  const std::string listing = tip ? repository_.require({"ls-tree", "-d", "--name-only", *tip}) : "";
  Strings others;
  for (const std::string_view key : split(trim(listing), '\n')) {
    if (!key.empty() && key != encode_key(key_)) others.emplace_back(key);
  }
  return fmt::format("none yet{}{}. To get one, run the action, or inferbudget record, on the default branch",
                     key_.empty() ? "" : " under the key " + key_,
                     others.empty() ? "" : " (the keys that have a history: " + shorten(join(others), 200) + ")");
}

std::vector<Store::Entry> Store::entries(const std::string& tip) const {
  std::vector<Entry> found;
  repository_.fetch({tip}, "blob:none", 1);
  const std::string listing = repository_.require({"ls-tree", "-r", tip, "--", encode_key(key_) + "/"});
  for (const std::string_view line : split(listing, '\n')) {
    // 100644 blob HASH<tab>PATH
    const std::size_t tab = line.find('\t');
    const auto name = split(line.substr(line.rfind('/') + 1), '-');
    if (tab == std::string_view::npos || name.size() != 3) continue;
    found.push_back({std::string(line.substr(tab + 1)), std::string(line.substr(12, tab - 12)), std::string(name[0]),
                     parse_number(name[1]).value_or(0) / 1e3});
  }
  return found;
}

std::vector<Run> Store::read(std::span<const Entry> entries) const {
  Strings blobs;
  for (const Entry& entry : entries) blobs.push_back(entry.blob);
  repository_.fetch(blobs, "blob:none", 0);
  const std::string batch =
      repository_.require({"cat-file", "--buffer", "--batch=%(objectsize)"}, join(blobs, "\n") + "\n");
  std::vector<std::string_view> texts;
  for (std::string_view rest = batch; texts.size() < entries.size();) {
    const std::size_t header = rest.find('\n');
    const auto size = parse_number(rest.substr(0, header));
    if (!size) throw Error(Place{branch_ + ":" + entries[texts.size()].path}, "the history lacks this file's content");
    texts.push_back(rest.substr(header + 1, static_cast<std::size_t>(*size)));
    rest.remove_prefix(std::min(rest.size(), header + texts.back().size() + 2));
  }
  std::vector<Run> runs(entries.size());
  parallel_for(runs.size(), usable_cores(), [&](std::size_t i) {
    try {
      runs[i] = read_snapshot(std::string(texts[i]), branch_ + ":" + entries[i].path, false);
    } catch (const Error& error) {
      runs[i].problems.emplace_back(error.what());
    }
    runs[i].name = entries[i].commit;
  });
  return runs;
}

History Store::load(const std::string& base, std::size_t most, const std::function<bool(const Run&)>& serves) const {
  const auto tip = repository_.remote_tip("refs/heads/" + branch_);
  const std::vector<Entry> all = tip ? entries(*tip) : std::vector<Entry>();
  std::vector<Entry> related;
  for (const std::size_t depth : {std::max<std::size_t>(1000, most), std::size_t{1'000'000}}) {
    std::unordered_map<std::string, std::size_t> ages;
    for (const std::string& commit : all.empty() ? Strings() : repository_.ancestors(base, depth))
      ages.emplace(commit, ages.size());
    related.clear();
    for (const Entry& entry : all) {
      if (ages.contains(entry.commit)) related.emplace_back(entry).age = ages[entry.commit];
    }
    if (ages.size() < depth || related.size() >= std::min(most, all.size())) break;
  }
  std::ranges::sort(related, [](const Entry& a, const Entry& b) {
    return std::tie(a.age, b.seconds, a.path) < std::tie(b.age, a.seconds, b.path);
  });

  History history;
  std::size_t faulty = 0;
  for (std::size_t next = 0; next < related.size() && history.runs.size() < most;) {
    for (Run& run : read(std::span(related).subspan(next, std::min(most, related.size() - next)))) {
      const Entry& entry = related[next++];
      if (history.runs.size() == most) break;
      history.damage.append_range(run.problems);
      if (!run.problems.empty()) continue;
      if (!serves(run)) {
        ++faulty;
        continue;
      }
      if (history.runs.empty())
        history.description =
            fmt::format("the newest is of {}, {}", entry.commit.substr(0, 7), describe_age(entry.age, entry.seconds));
      history.runs.push_back(std::move(run));
    }
  }
  std::ranges::reverse(history.runs);
  history.description =
      !history.runs.empty() ? fmt::format("{}; {}", counted(history.runs.size(), "recorded run"), history.description)
      : all.empty() || !related.empty()
          ? advice(tip)
          : fmt::format(
                "none, because no ancestor of {} is among the commits of the {}; was the default branch rewritten?",
                base.substr(0, 7), counted(all.size(), "recorded run"));
  if (faulty > 0)
    history.description +=
        fmt::format("; passed over {} with more failed requests than the budget allows", counted(faulty, "run"));
  return history;
}

}  // namespace inferbudget
