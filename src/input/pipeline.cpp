#include "input/pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "input/parallel.hpp"
#include "model/limits.hpp"

namespace inferbudget {
namespace {

/// A piece on its way, with the buffer and the parser that later pieces reuse.
struct Slot {
  std::unique_ptr<char, decltype(&std::free)> buffer{nullptr, &std::free};
  std::size_t capacity = 0;
  std::unique_ptr<PieceParser> parser;
  Piece piece;
  std::size_t number = 0;
  std::size_t lines = 0;

  /// Room for `size` bytes, keeping those it has. realloc moves a large buffer without copying or clearing it.
  char* reserve(std::size_t size) {
    if (size > capacity) {
      char* const old = buffer.release();
      auto* const grown = static_cast<char*>(std::realloc(old, size + kPiecePadding));
      buffer.reset(grown != nullptr ? grown : old);
      if (grown == nullptr) throw std::bad_alloc();
      capacity = size;
    }
    return buffer.get();
  }
};

class Pipeline {
 public:
  Pipeline(Stream& stream, const Pacing& pacing, const Cutter& cut,
           const std::function<std::unique_ptr<PieceParser>()>& make_parser)
      : stream_(stream), pacing_(pacing), cut_(cut), make_parser_(make_parser), line_(stream.line()) {}

  /// Does up to so many pieces, and says whether there may be more.
  bool work(std::size_t pieces) {
    try {
      for (Slot* slot = nullptr; pieces > 0 && (slot = acquire()) != nullptr; --pieces) {
        if (!fill(*slot)) break;
        if (!slot->parser) slot->parser = make_parser_();
        slot->lines = count_bytes(slot->piece.text(), '\n');
        slot->parser->parse(slot->piece);
        const bool is_last = slot->piece.is_last;
        finish(*slot);
        if (is_last) break;
      }
      if (pieces > 0) stop();
      return pieces == 0;
    } catch (...) {
      stop();
      throw;
    }
  }

 private:
  /// The slot freed last, which is still in the cache; null once there is nothing more to do.
  Slot* acquire() {
    std::unique_lock lock(state_);
    freed_.wait(lock, [&] { return stopped_ || !free_.empty() || slots_.size() < 3 * pacing_.threads; });
    if (stopped_) return nullptr;
    if (free_.empty()) return slots_.emplace_back(std::make_unique<Slot>()).get();
    Slot* const slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void stop() {
    const std::scoped_lock lock(state_);
    stopped_ = true;
    freed_.notify_all();
  }

  bool fill(Slot& slot) {
    const std::scoped_lock lock(reading_);
    if (std::exchange(ended_, true)) return false;  // Stays set if reading fails.
    std::size_t size = remainder_.size();
    char* text = slot.reserve(size + pacing_.piece_bytes);
    std::ranges::copy(remainder_, text);
    for (std::size_t wanted = size + pacing_.piece_bytes;; wanted = std::min(2 * size, limits::kRecordBytes + 1)) {
      text = slot.reserve(wanted);
      size += stream_.read(text + size, wanted - size);
      const bool is_last = size < wanted;
      const std::size_t length = is_last ? size : cut_({text, size});
      if (is_last || length > 0) {
        remainder_.assign(text + length, size - length);
        slot.piece = {{text, length}, is_last};
        slot.number = pieces_read_++;
        ended_ = is_last;
        return true;
      }
      if (size > limits::kRecordBytes) refuse_long_record(stream_.name());
    }
  }

  /// Whoever finishes the piece that is due merges it, and those that waited for it.
  void finish(Slot& finished) {
    std::unique_lock lock(state_);
    parsed_[finished.number] = &finished;
    while (const auto due = parsed_.extract(pieces_merged_)) {
      Slot* const slot = due.mapped();
      lock.unlock();
      slot->parser->merge(slot->piece, line_);
      line_ += slot->lines;
      lock.lock();
      ++pieces_merged_;
      free_.push_back(slot);
      freed_.notify_one();
    }
  }

  Stream& stream_;
  const Pacing& pacing_;
  const Cutter& cut_;
  const std::function<std::unique_ptr<PieceParser>()>& make_parser_;

  std::mutex reading_;
  std::string remainder_;
  std::size_t pieces_read_ = 0;
  bool ended_ = false;

  std::mutex state_;
  std::condition_variable freed_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<Slot*> free_;
  std::map<std::size_t, Slot*> parsed_;
  std::size_t pieces_merged_ = 0;
  std::size_t line_;
  bool stopped_ = false;
};

}  // namespace

void run_pipeline(Stream& stream, const Pacing& pacing, const Cutter& cut,
                  const std::function<std::unique_ptr<PieceParser>()>& make_parser) {
  Pipeline pipeline(stream, pacing, cut, make_parser);
  // Most files are one piece, which needs no other thread.
  if (pipeline.work(1))
    parallel_for(pacing.threads, pacing.threads, [&](std::size_t /*thread*/) { pipeline.work(SIZE_MAX); });
}

}  // namespace inferbudget
