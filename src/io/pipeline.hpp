#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "io/stream.hpp"

namespace inferbudget {

/// How reading is spread out. Results do not depend on it.
struct Pacing {
  std::size_t threads = 1;
  /// Small enough to stay in a core's cache, and large enough that handing it over costs little.
  std::size_t piece_bytes = std::size_t{512} * 1024;
};

/// A stretch of a file. kPiecePadding spaces follow it, and may be overwritten.
struct Piece {
  std::span<char> bytes;
  bool is_last = false;
  /// How many come before it.
  std::size_t number = 0;

  [[nodiscard]] std::string_view text() const { return {bytes.data(), bytes.size()}; }
};
constexpr std::size_t kPiecePadding = 128;

/// Turns pieces into batches. Each thread has one.
class PieceParser {
 public:
  virtual ~PieceParser() = default;
  /// Runs beside other parsers. Faults in the input wait for `merge`, so that the first in the file is the one
  /// reported.
  virtual void parse(const Piece& piece) = 0;
  /// Runs for one piece at a time, in the order of the file.
  virtual void merge(const Piece& piece, std::size_t first_line) = 0;
};

/// The length of the longest prefix that ends between records, or 0 to ask for more text. It sees the pieces
/// in order, but for the last.
using Cutter = std::function<std::size_t(std::string_view text)>;

using ParserMaker = std::function<std::unique_ptr<PieceParser>()>;

/// Reads the stream in pieces and parses them on every thread, with a bounded number in flight.
void run_pipeline(Stream& stream, const Pacing& pacing, const Cutter& cut, const ParserMaker& make_parser);

}  // namespace inferbudget
