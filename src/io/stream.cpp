#include "io/stream.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kChunk = std::size_t{64} * 1024;

ReadBytes open_file(const std::string& path, const std::string& name, const Progress& progress) {
  const auto fail = [name] { throw Error(Place{name}, "{}", std::generic_category().message(errno)); };
  const std::shared_ptr<std::FILE> file(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), [](std::FILE* opened) {
    if (opened != nullptr && opened != stdin) static_cast<void>(std::fclose(opened));
  });
  if (!file) fail();
  fcntl(fileno(file.get()), F_SETPIPE_SZ, limits::kMiB);  // A pipe of the default size makes its writer wait.
  return [file, fail, progress](char* buffer, std::size_t size) {
    const std::size_t got = std::fread(buffer, 1, size, file.get());
    if (std::ferror(file.get()) != 0) fail();
    if (progress) progress(got);
    return got;
  };
}

}  // namespace

Stream::Stream(std::string name, ReadBytes read) : name_(std::move(name)), read_(std::move(read)) {}

Stream Stream::open(const std::string& path, const Progress& progress) {
  const std::string name = path == "-" ? "stdin" : path;
  Stream stream(name, open_file(path, name, progress));
  if (std::error_code unknown; path != "-" && std::filesystem::is_regular_file(path, unknown))
    stream.reopen = [path] { return open(path); };
  return stream;
}

Stream Stream::of_text(std::string name, std::string text) {
  Stream stream(std::move(name), {});
  stream.buffer_ = std::move(text);
  stream.ended_ = true;
  return stream;
}

std::size_t Stream::pull(char* buffer, std::size_t size) {
  const ssize_t spooled = spool_ ? pread(fileno(spool_.get()), buffer, size, static_cast<off_t>(spool_position_)) : 0;
  if (spooled < 0) throw Error(Place{name_}, "a temporary file cannot be read");
  const std::size_t got = spooled > 0 ? static_cast<std::size_t>(spooled) : read_(buffer, size);
  spool_position_ += static_cast<std::size_t>(spooled);
  pulled_ += got;
  ended_ = got == 0;
  return got;
}

std::string_view Stream::peek(std::size_t size) {
  while (buffered() < size && !ended_) {
    buffer_.erase(0, std::exchange(position_, 0));
    const std::size_t had = buffer_.size();
    buffer_.resize(had + std::clamp(had, kChunk, 16 * limits::kMiB));
    buffer_.resize(had + pull(buffer_.data() + had, buffer_.size() - had));
  }
  return std::string_view(buffer_).substr(position_, size);
}

void Stream::skip(std::size_t size) {
  for (std::string_view text; size > 0 && !(text = peek(std::min(size, limits::kMiB))).empty(); size -= text.size()) {
    line_ += count_bytes(text, '\n');
    position_ += text.size();
  }
}

Stream Stream::look_ahead() {
  constexpr std::size_t kInMemory = 4 * limits::kMiB;
  Stream ahead(name_, [this, at = 0UZ, again = std::shared_ptr<Stream>()](char* buffer, std::size_t size) mutable {
    if (at < kInMemory || at < buffered() || ended_) {
      const std::size_t got = peek(at < kInMemory ? at + size : buffered()).copy(buffer, size, at);
      at += got;
      return got;
    }
    if (reopen && !again) {
      again = std::make_shared<Stream>(reopen());
      again->skip(pulled_ - (again->pulled_ - again->buffered()));
    }
    if (again) return again->read(buffer, size);
    if (!spool_) spool_ = temporary_file();
    const std::size_t got = read_(buffer, size);
    if (std::fwrite(buffer, 1, got, spool_.get()) != got || std::fflush(spool_.get()) != 0)
      throw Error(Place{name_}, "cannot write a temporary file: {}", std::generic_category().message(errno));
    return got;
  });
  ahead.line_ = line_;
  return ahead;
}

Stream Stream::part(std::size_t size, std::size_t line) {
  Stream part(name_, [this, left = size](char* buffer, std::size_t room) mutable {
    const std::size_t got = read(buffer, std::min(room, left));
    left -= got;
    return got;
  });
  part.line_ = line;
  return part;
}

std::size_t Stream::read(char* buffer, std::size_t size) {
  std::size_t filled = buffer_.copy(buffer, size, position_);
  position_ += filled;
  while (filled < size && !ended_) filled += pull(buffer + filled, size - filled);
  return filled;
}

std::string Stream::rest() {
  if (peek(limits::kRecordBytes + 1).size() > limits::kRecordBytes) refuse_long_record(name_);
  buffer_.erase(0, std::exchange(position_, 0));
  return std::exchange(buffer_, {});
}

void Stream::for_each_line(const std::function<void(std::string_view)>& visit) {
  for (std::size_t window = kChunk;;) {
    const std::string_view text = peek(window);
    const std::size_t end = text.find('\n');
    if (text.empty()) return;
    if (end == std::string_view::npos && text.size() == window) {
      if (window >= limits::kRecordBytes) refuse_long_record(name_);
      window *= 2;
      continue;
    }
    const std::string_view line = text.substr(0, end);
    visit(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
    position_ += std::min(line.size() + 1, text.size());
    ++line_;
  }
}

#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("default", "avx2")]]
#endif
std::size_t count_bytes(std::string_view text, char byte) {
  // Byte-wide counters let the compiler compare a whole vector at a time.
  constexpr std::size_t kBlock = 224;
  std::size_t total = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    unsigned char count = 0;
    for (std::size_t i = 0; i < kBlock; ++i) count = static_cast<unsigned char>(count + (text[i] == byte ? 1 : 0));
    total += count;
  }
  return total + static_cast<std::size_t>(std::ranges::count(text, byte));
}

std::shared_ptr<std::FILE> temporary_file() {
  std::FILE* const file = std::tmpfile();
  if (file == nullptr) throw Error("cannot write a temporary file: {}", std::generic_category().message(errno));
  return {file, [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); }};
}

void refuse_long_record(const std::string& file) {
  throw Error(Place{file}, "one record is larger than the limit of {} MiB", limits::kRecordBytes / limits::kMiB);
}

}  // namespace inferbudget
