#include "app/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.hpp"
#include "github/event.hpp"
#include "report/report.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;

std::error_code write_file(const fs::path& path, std::string_view text) {
  std::FILE* const file = std::fopen(path.c_str(), "wbe");
  const bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  const bool closed = file != nullptr && std::fclose(file) == 0;
  return written && closed ? std::error_code() : std::error_code(errno, std::generic_category());
}

std::error_code replace_file(const fs::path& path, std::string_view text) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) return write_file(path, text);  // A device or a pipe.
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) return error;
  const fs::path draft = target.parent_path() / fmt::format(".inferbudget-{}.part", getpid());
  error = write_file(draft, text);
  if (!error && fs::exists(status)) fs::permissions(draft, status.permissions(), error);
  if (!error) fs::rename(draft, target, error);
  std::error_code ignored;
  fs::remove(draft, ignored);
  return error;
}

}  // namespace

bool Console::has_colour(const std::ostream& stream) const {
  return (&stream == &out ? out_is_terminal : err_is_terminal) && variable(environment, "NO_COLOR").empty() &&
         variable(environment, "TERM") != "dumb";
}

void Console::say(std::string_view text) const { err << printable(text) << '\n' << std::flush; }

void write_output(const std::string& path, std::string_view text, const Options& options, Console& console) {
  if (path == "-") {
    if (!(console.out << text << std::flush)) throw Error("standard output cannot be written");
    return;
  }
  for (const Strings& inputs : {options.paths, options.runs, options.baselines, Strings{options.budget}}) {
    for (const std::string& input : inputs) {
      std::error_code missing;
      if (fs::equivalent(input, path, missing)) throw Error("{} is an input, and will not be overwritten", path);
    }
  }
  if (const std::error_code error = replace_file(path, text))
    throw Error("{} cannot be written: {}", path, error.message());
}

int deliver(const Verdict& verdict, const Options& options, Console& console) {
  int status = verdict.exit_status();
  const auto write = [&](const std::string& path, const auto& render) {
    try {
      if (!path.empty()) write_output(path, render(verdict), options, console);
    } catch (const Error& error) {
      console.say(fmt::format("error: {}", error.what()));
      status = 2;
    }
  };
  if (is_one_of("-", {options.json, options.junit, options.markdown, options.html})) {
    console.err << terminal_report(verdict, console.has_colour(console.err));
  } else {
    write("-", [&](const Verdict& judged) { return terminal_report(judged, console.has_colour(console.out)); });
  }
  write(options.json, json_report);
  write(options.junit, junit_report);
  write(options.markdown, [](const Verdict& judged) { return markdown_report(judged); });
  write(options.html, html_report);
  return status;
}

}  // namespace inferbudget
