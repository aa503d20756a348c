#include "gate/identity.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/hash.hpp"

namespace inferbudget {
namespace {

std::string path_tail(std::string path, std::size_t depth) {
  static const RE2 date(
      R"([-_.]?(\d{10,}|20\d\d[-_.]?\d\d[-_.]?\d\d([-_T]?\d\d[-_:]?\d\d([-_:]?\d\d)?)?Z?|[A-Z][a-z]{2}_\d\d_\d\d_\d\d_\d\d(\.\d+)?))");
  RE2::GlobalReplace(&path, date, "");
  if (path.ends_with(".gz") || path.ends_with(".zst")) path.resize(path.rfind('.'));
  std::size_t begin = path.size();
  while (depth-- > 0 && begin != std::string::npos) begin = begin == 0 ? std::string::npos : path.rfind('/', begin - 1);
  return begin == std::string::npos ? path : path.substr(begin + 1);
}

/// Release 1.2 stored "1.10" as 1.1 and rounded long integers, so its snapshots are matched by what it kept.
Series as_release_1_2(Series series) {
  for (Labels* labels : {&series.labels, &series.context}) {
    for (auto& [name, value] : *labels) {
      if (const auto number = parse_number(value)) value = fmt::format("{}", *number + 0.0);
    }
  }
  return series;
}

/// Names the series of one or two lists together, so that a series gets the same name in both.
class Naming {
 public:
  struct Entry {
    const Series* series;
    std::size_t list;
    Labels identity;
  };
  using Group = std::vector<Entry*>;

  explicit Naming(const std::vector<const SeriesList*>& lists) : compares_(lists.size() > 1) {
    // A label that one side does not know, such as one that a newer tool added, cannot be held against it.
    std::map<std::string, std::set<std::size_t>> known_to;
    for (std::size_t list = 0; list < lists.size(); ++list) {
      for (const Series* series : *lists[list]) {
        entries.push_back({series, list, series->labels});
        if (!compares_) continue;
        for (const auto& label : series->labels) known_to[label.first].insert(list);
      }
    }
    Group all;
    for (Entry& entry : entries) {
      if (compares_)
        std::erase_if(entry.identity, [&](const auto& label) { return known_to[label.first].size() < lists.size(); });
      all.push_back(&entry);
    }
    refine(all, 0);
  }

  std::vector<Entry> entries;
  /// An entry of the first list and one of the second, which alone have their identity.
  std::vector<std::pair<const Entry*, const Entry*>> pairs;

 private:
  static constexpr std::size_t kFirstPathStage = 2;
  static constexpr std::size_t kLastStage = 16;

  static bool collides(const Group& group) {
    return group.size() > 2 || (group.size() == 2 && group[0]->list == group[1]->list);
  }

  [[nodiscard]] Labels further_labels(const Series& series, std::size_t stage) const {
    if (stage >= kFirstPathStage) return {{"file", path_tail(series.source->path, stage - kFirstPathStage + 1)}};
    Labels labels = stage == 0 ? series.context : series.extras;
    if (stage == 0) labels.insert(series.labels.begin(), series.labels.end());
    for (auto& label : labels) {
      if (stage == 1 && compares_) label.second = fingerprint(label.second);
    }
    return labels;
  }

  /// Adds those of a stage's labels that differ within one of the lists.
  void extend(const Group& group, std::size_t stage) const {
    std::vector<Labels> further;
    std::map<std::size_t, std::size_t> first_of_list;
    std::set<std::string> telling;
    for (const Entry* entry : group) {
      further.push_back(further_labels(*entry->series, stage));
      const Labels& first = further[first_of_list.try_emplace(entry->list, further.size() - 1).first->second];
      Labels differing;
      std::ranges::set_symmetric_difference(first, further.back(), std::inserter(differing, differing.end()));
      for (const auto& label : differing) telling.insert(label.first);
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (const auto& [name, value] : further[i]) {
        if (telling.contains(name)) group[i]->identity[name] = value;
      }
    }
  }

  void refine(const Group& entries_to_split, std::size_t stage) {
    std::vector<std::pair<Hash, Entry*>> keyed;
    for (Entry* entry : entries_to_split) keyed.emplace_back(hash_of(entry->identity), entry);
    std::ranges::sort(keyed);
    Group group;
    for (std::size_t i = 0; i < keyed.size(); ++i) {
      group.push_back(keyed[i].second);
      if (i + 1 < keyed.size() && keyed[i + 1].first == keyed[i].first) continue;
      if (collides(group) && stage < kLastStage) {
        extend(group, stage);
        refine(group, stage + 1);
      } else if (!collides(group) && group.size() == 2) {
        pairs.emplace_back(group[0], group[1]);
      }
      group.clear();
    }
  }

  bool compares_;
};

/// Whether two lone series differ only in where they ran.
bool same_load(const Series& a, const Series& b, const Strings& by) {
  const auto differs = [](const auto& label, const Labels& others) {
    return others.contains(label.first) && others.at(label.first) != label.second;
  };
  const auto label_differs = [&](const auto& label) {
    const bool is_place =
        is_one_of(label.first, {"model", "device", "gpu", "rank", "list"}) && !is_one_of(label.first, by);
    return !is_place && differs(label, b.labels);
  };
  const auto load_differs = [&](const auto& label) {
    return is_one_of(label.first, {"rate", "concurrency", "batch_size", "prompt_tokens"}) && differs(label, b.context);
  };
  return std::ranges::none_of(a.labels, label_differs) && std::ranges::none_of(a.context, load_differs);
}

SeriesList match_as_written(const SeriesList& own, const SeriesList& other, const Strings& by) {
  if (own.size() == 1 && other.size() == 1) return {same_load(*own[0], *other[0], by) ? other[0] : nullptr};
  SeriesList matched(own.size());
  const Naming naming({&own, &other});
  for (const auto& [mine, theirs] : naming.pairs)
    matched[static_cast<std::size_t>(mine - naming.entries.data())] = theirs->series;
  return matched;
}

}  // namespace

std::vector<Labels> identify(const SeriesList& series) {
  std::vector<Labels> identities;
  Naming naming({&series});
  for (Naming::Entry& entry : naming.entries) identities.push_back(std::move(entry.identity));
  return identities;
}

Strings subjects_of(const std::vector<Labels>& identities, const Strings& always) {
  std::set<std::string> telling(always.begin(), always.end());
  std::map<std::string, std::string> first_value;
  for (const Labels& identity : identities) {
    for (const auto& [name, value] : identity) {
      if (first_value.try_emplace(name, value).first->second != value || !identities.front().contains(name) ||
          !identities.back().contains(name)) {
        telling.insert(name);
      }
    }
  }
  Strings subjects;
  for (const Labels& identity : identities) {
    const auto tells = [&](const auto& label) { return telling.contains(label.first); };
    Labels told;
    const bool is_whole = std::ranges::all_of(identity, tells);
    if (!is_whole) std::ranges::copy_if(identity, std::inserter(told, told.end()), tells);
    subjects.push_back(describe(is_whole ? identity : told));
  }
  return subjects;
}

SeriesList match(const SeriesList& own, const SeriesList& other, const Strings& by) {
  if (other.empty() || !other[0]->selection.id.empty()) return match_as_written(own, other, by);
  std::vector<Series> copies;
  for (const SeriesList* list : {&own, &other}) {
    for (const Series* series : *list) copies.push_back(as_release_1_2(*series));
  }
  const auto all =
      copies | std::views::transform([](const Series& copy) { return &copy; }) | std::ranges::to<SeriesList>();
  const auto middle = all.begin() + std::ssize(own);
  SeriesList matched = match_as_written({all.begin(), middle}, {middle, all.end()}, by);
  for (const Series*& series : matched) {
    if (series != nullptr) series = other[static_cast<std::size_t>(series - *middle)];
  }
  return matched;
}

}  // namespace inferbudget
