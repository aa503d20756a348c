#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>

#include "io/stream.hpp"

namespace inferbudget {

/// Bytes that any thread can read at any place. They stay readable if the file is removed.
class ByteFile {
 public:
  /// An empty temporary file.
  ByteFile() : file_(temporary_file()) {}
  /// A stream that has not moved yet. What is not a regular file is copied into a temporary one.
  explicit ByteFile(Stream& stream);

  /// For a temporary file.
  void append(const ReadBytes& source);
  /// Fails unless all are there.
  void read(std::size_t offset, std::span<char> into) const;
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

 private:
  std::shared_ptr<std::FILE> file_;
  std::size_t size_ = 0;
};

}  // namespace inferbudget
