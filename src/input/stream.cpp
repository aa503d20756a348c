#include "input/stream.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "input/decode.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kChunk = std::size_t{64} * 1024;

ReadBytes open_file(const std::string& path, const std::string& name, const Progress& progress) {
  const auto fail = [name] { throw Error("{}: {}", name, std::generic_category().message(errno)); };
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
  return as_utf8(decompressed(Stream(name, open_file(path, name, progress))));
}

Stream Stream::of_text(std::string name, std::string text) {
  Stream stream(std::move(name), {});
  stream.buffer_ = std::move(text);
  stream.ended_ = true;
  return stream;
}

std::string_view Stream::peek(std::size_t size) {
  while (buffer_.size() - position_ < size && !ended_) {
    buffer_.erase(0, std::exchange(position_, 0));
    const std::size_t had = buffer_.size();
    buffer_.resize(had + std::clamp(had, kChunk, 16 * limits::kMiB));
    const std::size_t got = read_(buffer_.data() + had, buffer_.size() - had);
    buffer_.resize(had + got);
    ended_ = got == 0;
  }
  return std::string_view(buffer_).substr(position_, size);
}

void Stream::skip(std::size_t size) {
  line_ += count_bytes(std::string_view(buffer_).substr(position_, size), '\n');
  position_ += size;
}

std::size_t Stream::read(char* buffer, std::size_t size) {
  std::size_t filled = buffer_.copy(buffer, size, position_);
  position_ += filled;
  while (filled < size && !ended_) {
    const std::size_t got = read_(buffer + filled, size - filled);
    ended_ = got == 0;
    filled += got;
  }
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

std::size_t count_bytes(std::string_view text, char byte) {
  // Byte-wide counters let the compiler compare a whole vector at a time.
  constexpr std::size_t kBlock = 240;
  std::size_t total = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    unsigned char count = 0;
    for (std::size_t i = 0; i < kBlock; ++i) count = static_cast<unsigned char>(count + (text[i] == byte ? 1 : 0));
    total += count;
  }
  return total + static_cast<std::size_t>(std::ranges::count(text, byte));
}

void refuse_long_record(const std::string& file) {
  throw Error("{}: one record is larger than the limit of {} MiB", file, limits::kRecordBytes / limits::kMiB);
}

}  // namespace inferbudget
