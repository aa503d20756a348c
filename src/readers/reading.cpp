#include "readers/reading.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "readers/artifact.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;

struct File {
  std::string path;
  bool is_named = false;
  std::size_t size = 0;
};

class Listing {
 public:
  explicit Listing(Run& run) : run_(run) {}

  /// `real` is its canonical path, if that is known.
  void add(const fs::path& path, bool is_named, std::string real = "") {
    if (is_named && path == "-") return files.push_back({"-", true, 0});
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return run_.problems.push_back(fmt::format("{}: {}", path.string(), error.message()));
    if (real.empty()) real = fs::canonical(path, error);
    if (is_one_of(real, parents_)) {
      return run_.problems.push_back(
          fmt::format("{}: a symbolic link leads back to a folder around it", path.string()));
    }
    if (!error && !seen_.insert(real).second) return;
    if (fs::is_directory(status)) return add_folder(path, real);
    if (!is_named && !fs::is_regular_file(status)) return run_.passed_over.push_back(path.string());
    files.push_back(
        {path.lexically_normal().string(), is_named, fs::is_regular_file(status) ? fs::file_size(path, error) : 0});
  }

  std::vector<File> files;

 private:
  void add_folder(const fs::path& path, const std::string& real) {
    std::error_code error;
    std::map<std::string, bool> is_link;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (std::error_code unknown; !name.starts_with('.')) is_link[name] = entry->is_symlink(unknown) || unknown;
    }
    if (error) run_.problems.push_back(fmt::format("{}: {}", path.string(), error.message()));
    if (is_link.empty()) run_.passed_over.push_back(path.string());
    parents_.push_back(real);
    for (const auto& [name, link] : is_link) add(path / name, false, link ? "" : fmt::format("{}/{}", real, name));
    parents_.pop_back();
  }

  Run& run_;
  std::set<std::string> seen_;
  Strings parents_;
};

Run read_file(const File& file, const Reading& reading, const Pacing& pacing, const Progress& progress) {
  const Place place{file.path == "-" ? "stdin" : file.path};
  try {
    return read_artifact(Stream::open(file.path, progress), file.is_named, reading, pacing, progress);
  } catch (const Error& error) {
    return {.problems = {error.located(place).what()}};
  } catch (const std::bad_alloc&) {
    return {.problems = {place.file + ": there is not enough memory to read it"}};
  }
}

template <typename Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  if (all.empty()) return all.swap(more);
  all.append_range(more | std::views::as_rvalue);
}

}  // namespace

Run read_run(const Strings& paths, const Reading& reading) {
  Run run;
  run.name = join(paths, " ");
  Listing listing(run);
  for (const std::string& path : paths) listing.add(path, true);
  if (listing.files.empty() && run.problems.empty()) run.problems.push_back(run.name + ": the folder is empty");
  const std::vector<File>& files = listing.files;
  std::size_t total = 0;
  for (const File& file : files) total += file.size;
  std::atomic<std::size_t> done = 0;
  const Progress progress =
      reading.progress ? Progress([&](std::size_t bytes) { reading.progress(done += bytes, total); }) : nullptr;

  // Files that are a small part of the job get a thread each; a large one gets them all.
  std::vector<Run> parts(files.size());
  const auto is_small = [&](const File& file) {
    return file.size > 0 && file.size * 2 * reading.pacing.threads <= total;
  };
  parallel_for(files.size(), total > 200'000 ? reading.pacing.threads : 1, [&](std::size_t i) {
    if (is_small(files[i])) parts[i] = read_file(files[i], reading, {1, reading.pacing.piece_bytes}, progress);
  });
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!is_small(files[i])) parts[i] = read_file(files[i], reading, reading.pacing, progress);
    append(run.sources, parts[i].sources);
    append(run.series, parts[i].series);
    append(run.problems, parts[i].problems);
    append(run.passed_over, parts[i].passed_over);
  }
  return run;
}

}  // namespace inferbudget
