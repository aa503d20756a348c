#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace inferbudget {

/// Fills as much of the buffer as it likes, and returns 0 only at the end.
using ReadBytes = std::function<std::size_t(char* buffer, std::size_t size)>;

/// Told of each run of bytes taken from a file, from any thread.
using Progress = std::function<void(std::size_t bytes)>;

/// Bytes that can be looked into before they are read.
class Stream {
 public:
  Stream(std::string name, ReadBytes read);
  /// The bytes of a file, or of standard input for "-".
  static Stream open(const std::string& path, const Progress& progress = {});
  static Stream of_text(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The line that the next byte is on, as far as `skip` has moved.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// The next `size` bytes, or all that are left. The view lasts until the next call.
  std::string_view peek(std::size_t size);
  void skip(std::size_t size);
  /// A stream of the same bytes, as far as one likes, that leaves this one where it is. It is used before this one
  /// moves on. What it takes from a pipe waits in a temporary file.
  Stream look_ahead();
  /// The next `size` bytes as a stream of their own, which starts on `line`.
  Stream part(std::size_t size, std::size_t line);
  /// Fills the buffer, unless the content ends first.
  std::size_t read(char* buffer, std::size_t size);
  /// All that is left, which may not pass the limit for a record.
  std::string rest();
  /// Calls `visit` with each line that is left, without its line end.
  void for_each_line(const std::function<void(std::string_view line)>& visit);

  /// The content comes through a decompressor or a converter.
  bool is_decoded = false;
  /// Opens the same content again; not set for a pipe.
  std::function<Stream()> reopen;

 private:
  std::size_t pull(char* buffer, std::size_t size);
  [[nodiscard]] std::size_t buffered() const { return buffer_.size() - position_; }

  std::string name_;
  ReadBytes read_;
  std::string buffer_;
  std::size_t position_ = 0;
  /// How many bytes have come into the buffer or gone past it.
  std::size_t pulled_ = 0;
  /// What `look_ahead` took from a pipe.
  std::shared_ptr<std::FILE> spool_;
  std::size_t spool_position_ = 0;
  std::size_t line_ = 1;
  bool ended_ = false;
};

/// A nameless file that goes when it is closed.
std::shared_ptr<std::FILE> temporary_file();

/// How often a byte occurs, several times faster than std::count.
std::size_t count_bytes(std::string_view text, char byte);

[[noreturn]] void refuse_long_record(const std::string& file);

}  // namespace inferbudget
