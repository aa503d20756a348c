#include "input/json_stencil.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "input/json_syntax.hpp"
#include "model/hash.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostCuts = 8192;
constexpr std::size_t kWidestFork = 32;
constexpr std::size_t kLongestList = 16'384;
constexpr std::size_t kDeepestList = 8;
constexpr std::size_t kMostOpaque = 16;
constexpr std::size_t kMostFailedLessons = 1000;
constexpr std::size_t kMostFixedBytes = std::size_t{1} << 20U;

/// The low bits tell letters apart, and digits.
constexpr unsigned guess_for(char byte) { return static_cast<unsigned char>(byte) % 32U; }

}  // namespace

[[gnu::always_inline]] inline bool JsonStencil::Cut::fits(const char* at, const char* end) const {
  if (((bytes_differing(at, head.data()) | bytes_differing(at + 16, head.data() + 16) << 16U) & head_bits) != 0)
    return false;
  return fixed.size() <= head.size() || std::string_view(at, end).starts_with(fixed);
}

void JsonStencil::Fork::index() {
  guesses.reset();
  std::vector<const Cut*> members;
  const Cut* ending = first;
  for (const Cut* cut = first; cut != nullptr; cut = cut->other) {
    if (cut->then < Cut::Then::object_begins) members.push_back(cut);
    if (cut->then > Cut::Then::object_begins) ending = cut;
  }
  // If the values differ in kind, the processor has to guess all the same.
  const auto is_like_first = [&](const Cut* cut) { return cut->then == members[0]->then; };
  if (members.size() < 3 || !std::ranges::all_of(members, is_like_first)) return;

  const auto variety_at = [&](std::uint32_t at) {
    std::uint32_t seen = 0;
    for (const Cut* cut : members) seen |= at < cut->fixed.size() ? 1U << guess_for(cut->head[at]) : 0;
    return std::popcount(seen);
  };
  probe = 0;
  for (std::uint32_t at = 1; at < first->head.size(); ++at) probe = variety_at(at) > variety_at(probe) ? at : probe;
  guesses = std::make_unique<Guesses>();
  guesses->fill(ending);
  for (const Cut* cut : members) (*guesses)[guess_for(cut->head[probe])] = cut;
}

/// Follows one record through the graph, and adds what is missing. Each step is false if there is no room for that.
class JsonStencil::Lesson {
 public:
  Lesson(JsonStencil& stencil, const JsonMember& root)
      : stencil_(stencil), at_(root.text.data()), fork_(&stencil.start_) {}

  /// `within` is 0 inside wanted objects, and else stands for the path to the member.
  bool learn(const JsonMember& member, std::size_t depth, Hash within) {
    const bool is_wanted = depth == 0 || (within == 0 && stencil_.wants_(member.key, depth));
    const Hash path = is_wanted ? 0 : hash_onto(within, member.key);
    Cut cut{.then = kind_of(member.text), .member = is_wanted && depth > 0 ? ++members_ : 0, .depth = depth};
    if (!is_wanted && is_short_list_of_objects(member.text, depth) && !stencil_.opaque_.contains(hash_bytes(path, '[')))
      return learn_elements(member, depth, path);
    if (cut.then == Cut::Then::object_begins && stencil_.opaque_.contains(path)) cut.then = Cut::Then::list;
    const bool is_object = cut.then == Cut::Then::object_begins;
    if (depth > 0 && !step(cut, member, member.text.data() + (is_object ? 1 : 0), path)) {
      irregular = within;
      return false;
    }
    if (!is_object) {
      at_ += member.text.size();
      return true;
    }
    for (const JsonMember* child = member.begin(); child != member.end(); child = child->end()) {
      if (!learn(*child, depth + 1, path)) return false;
    }
    cut.then = depth > 0 ? Cut::Then::object_ends : Cut::Then::record_ends;
    cut.descendants = members_ - cut.member;
    return step(cut, member, member.text.data() + member.text.size(), path);
  }

  /// The unwanted object or list whose members could not be learned, or 0.
  Hash irregular = 0;

 private:
  static Cut::Then kind_of(std::string_view value) {
    using enum Cut::Then;
    if (value[0] == '{' || value[0] == '[') return value[0] == '{' ? object_begins : list;
    if (value[0] == '"' || is_letter(value[0])) return value[0] == '"' ? string : word;
    return std::ranges::all_of(value, is_digit) ? count : number;
  }

  static bool is_short_list_of_objects(std::string_view value, std::size_t depth) {
    return value[0] == '[' && value.size() < kLongestList && depth < kDeepestList && trim(value.substr(1))[0] == '{';
  }

  /// The elements share a path, which makes a loop in the graph.
  bool learn_elements(const JsonMember& list, std::size_t depth, Hash path) {
    const char* const end = list.text.data() + list.text.size();
    std::vector<JsonMember> members;
    for (const char* at = list.text.data() + 1;; at += members[0].text.size()) {
      while (is_space(*at) || *at == ',') ++at;
      if (*at == ']') return step({.then = Cut::Then::object_ends}, list, end, path);
      if (*at != '{') {
        irregular = hash_bytes(path, '[');
        return false;
      }
      members.resize(1);
      const char* const after = JsonSyntax(end).value(at, depth + 1, &members);
      members[0] = {{at, at}, {at, after}, members.size() - 1};
      if (!learn(members[0], depth + 1, hash_bytes(path, '['))) return false;
    }
  }

  bool step(const Cut& cut, const JsonMember& member, const char* until, Hash path) {
    const std::string_view text(std::exchange(at_, until), until);
    const Cut::Then sort = std::max(cut.then, Cut::Then::word);
    if (path == 0) wanted_ = hash_bytes(hash_onto(wanted_, member.key), sort);

    Cut** link = &fork_->first;
    for (std::size_t tried = 1; *link != nullptr; link = &(*link)->other) {
      if ((*link)->fixed == text && std::max((*link)->then, Cut::Then::word) == sort) break;
      if (++tried > kWidestFork) return false;
    }
    if (*link == nullptr) {
      if (stencil_.cuts_.size() == kMostCuts || stencil_.fixed_bytes_ + text.size() > kMostFixedBytes) return false;
      *link = &add(cut, text, member.key);
      (*link)->next = &fork_at(path == 0 ? wanted_ : hash_bytes(hash_bytes(wanted_, path), sort));
      fork_->index();
    }
    fork_ = (*link)->next;
    if (path == 0) last_wanted_ = *link;
    if (path != 0) stencil_.leaves_some_out_ = true;
    return true;
  }

  Cut& add(const Cut& like, std::string_view text, std::string_view key) {
    Cut& cut = stencil_.cuts_.emplace_back(like);
    // simdjson reads a key that has escapes, and a little past it.
    if (contains(text, "\\")) cut.fixed.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    cut.fixed = text;
    cut.head_bits = static_cast<std::uint32_t>((std::uint64_t{1} << text.copy(cut.head.data(), cut.head.size())) - 1);
    cut.previous_wanted = last_wanted_;
    if (cut.then < Cut::Then::object_ends) cut.key = {cut.fixed.data() + (key.data() - text.data()), key.size()};
    stencil_.fixed_bytes_ += text.size();
    stencil_.members_.resize(std::max(stencil_.members_.size(), cut.member + 1));
    return cut;
  }

  Fork& fork_at(Hash place) {
    Fork& fork = stencil_.forks_[place];
    if (fork.number == 0) fork.number = ++stencil_.layouts_;
    return fork;
  }

  JsonStencil& stencil_;
  const char* at_;
  Fork* fork_;
  /// The wanted members so far: what they were, how many, and the last cut.
  Hash wanted_ = 0;
  std::size_t members_ = 0;
  const Cut* last_wanted_ = nullptr;
};

void JsonStencil::learn(const JsonMember& root) {
  Lesson lesson(*this, root);
  if (failed_lessons_ == kMostFailedLessons || lesson.learn(root, 0, 0)) return;
  ++failed_lessons_;
  if (lesson.irregular == 0 || opaque_.size() == kMostOpaque) return;
  opaque_.insert(lesson.irregular);
  forget_cuts();
}

/// The forks stay, so that a layout keeps its number.
void JsonStencil::forget_cuts() {
  for (auto& [place, fork] : forks_) fork = {.number = fork.number};
  start_ = {};
  cuts_.clear();
  fixed_bytes_ = 0;
  last_ = nullptr;
}

JsonItem JsonStencil::finish(const Cut& last, std::string_view text, std::string_view nonfinite) {
  if (!nonfinite.empty() && leaves_some_out_) return {};
  for (const Cut* cut = last.next == last_ ? nullptr : &last; cut != nullptr; cut = cut->previous_wanted) {
    JsonMember& member = members_[cut->member];
    if (cut->then < Cut::Then::object_ends) member.key = cut->key;
    if (cut->then != Cut::Then::object_begins) member.descendants = cut->descendants;
  }
  last_ = last.next;
  members_[0].text = text;
  return {members_.data(), nonfinite, last.next->number};
}

JsonItem JsonStencil::match(std::string_view text) {
  using enum Cut::Then;
  const char* at = text.data();
  const char* const end = at + text.size();
  JsonMember* const members = members_.data();
  JsonSyntax syntax(end);
  // The cuts of the present fork, while only a guess has been tried.
  const Cut* untried = nullptr;
  for (const Cut* cut = start_.first; cut != nullptr;) {
    if (cut->fits(at, end)) [[likely]] {
      const char* begin = at + cut->fixed.size();
      const char* after = begin;
      if (cut->then == number) {
        after = syntax.number(begin);
      } else if (cut->then == string) {
        after = *begin != '"'  ? syntax.other_scalar(begin)
                : cut->is_long ? syntax.long_string(begin)
                               : syntax.string(begin);
        if (after != nullptr && after - begin > 18 && !cut->is_long) [[unlikely]]
          cut->is_long = true;
      } else if (cut->then == count) {
        after = syntax.count(begin);
      } else if (cut->then == word) {
        after = syntax.word(begin);
      } else if (cut->then == list) {
        after = *begin == '['      ? syntax.list(begin, cut->depth)
                : cut->member == 0 ? syntax.value(begin, cut->depth, nullptr)
                                   : nullptr;
      } else if (cut->then == record_ends) {
        return finish(*cut, {text.data(), after}, syntax.nonfinite);
      } else {
        begin = cut->then == object_begins ? begin - 1 : members[cut->member].text.data();
      }
      if (after != nullptr) [[likely]] {
        members[cut->member].text = {begin, after};
        at = after;
        const Fork& fork = *cut->next;
        cut = fork.first;
        untried = nullptr;
        if (fork.guesses) untried = std::exchange(cut, (*fork.guesses)[guess_for(at[fork.probe])]);
        continue;
      }
    }
    cut = untried != nullptr ? std::exchange(untried, nullptr) : cut->other;
  }
  return {};
}

}  // namespace inferbudget
