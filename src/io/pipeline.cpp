#include "io/pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"

namespace inferbudget {
namespace {

/// A piece on its way, with a buffer that later pieces reuse.
struct Slot {
  Buffer<char> buffer;
  Piece piece;

  /// Room for `size` bytes, keeping those it has.
  char* reserve(std::size_t size) {
    buffer.resize(size + kPiecePadding);
    return buffer.begin();
  }
};

class Pipeline {
 public:
  Pipeline(Stream& stream, const Pacing& pacing, const Cutter& cut, const ParserMaker& make_parser)
      : stream_(stream), pacing_(pacing), cut_(cut), make_parser_(make_parser), line_(stream.line()) {}

  /// Reads the first piece, and says whether it is the only one.
  bool start() {
    fill(*(filled_[0] = &slots_.emplace_back()));
    return ended_ = filled_[0]->piece.is_last;
  }

  /// Each thread merges its own pieces, which are in its cache.
  void work() {
    try {
      std::unique_ptr<PieceParser> parser;
      while (Slot* const slot = next_piece()) {
        if (!parser) parser = make_parser_();
        const std::size_t lines = count_bytes(slot->piece.text(), '\n');
        parser->parse(slot->piece);
        if (!wait_for_turn(*slot)) break;
        parser->merge(slot->piece, line_);
        line_ += lines;
        release(*slot);
      }
    } catch (...) {
      const std::scoped_lock lock(state_);
      ended_ = has_failed_ = true;
      filled_.clear();
      changed_.notify_all();
      merged_.notify_all();
      throw;
    }
  }

 private:
  /// Null once there is nothing more to do. While another thread is idle, the one that reads goes on reading, so that a
  /// slow decompressor never pauses and keeps its core.
  Slot* next_piece() {
    std::unique_lock lock(state_);
    for (bool has_read = false;; has_read = true) {
      const auto may_read = [&] {
        return !is_reading_ && !ended_ && (!free_.empty() || slots_.size() < pacing_.threads * 2);
      };
      if (!has_read || filled_.size() > idle_ || !may_read()) {
        ++idle_;
        changed_.wait(lock, [&] { return !filled_.empty() || ended_ || may_read(); });
        --idle_;
        if (!filled_.empty()) return filled_.extract(filled_.begin()).mapped();
        if (ended_) return nullptr;
      }
      // The slot freed last is still in the cache.
      if (free_.empty()) free_.push_back(&slots_.emplace_back());
      Slot& slot = *free_.back();
      free_.pop_back();
      is_reading_ = true;
      lock.unlock();
      fill(slot);
      lock.lock();
      is_reading_ = false;
      ended_ = ended_ || slot.piece.is_last;
      filled_[slot.piece.number] = &slot;
      changed_.notify_all();
    }
  }

  /// False if an earlier piece has failed.
  bool wait_for_turn(const Slot& slot) {
    std::unique_lock lock(state_);
    merged_.wait(lock, [&] { return pieces_merged_ == slot.piece.number || has_failed_; });
    return !has_failed_;
  }

  void fill(Slot& slot) {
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
        std::fill_n(text + length, kPiecePadding, ' ');
        slot.piece = {{text, length}, is_last, pieces_read_++};
        return;
      }
      if (size > limits::kRecordBytes) refuse_long_record(stream_.name());
    }
  }

  void release(Slot& slot) {
    const std::scoped_lock lock(state_);
    ++pieces_merged_;
    free_.push_back(&slot);
    changed_.notify_one();
    merged_.notify_all();
  }

  Stream& stream_;
  const Pacing& pacing_;
  const Cutter& cut_;
  const ParserMaker& make_parser_;

  /// For the thread that reads.
  std::string remainder_;
  std::size_t pieces_read_ = 0;

  std::mutex state_;
  std::condition_variable changed_;
  std::condition_variable merged_;
  bool has_failed_ = false;
  bool is_reading_ = false;
  bool ended_ = false;
  std::size_t idle_ = 0;
  std::deque<Slot> slots_;
  std::vector<Slot*> free_;
  std::map<std::size_t, Slot*> filled_;
  std::size_t pieces_merged_ = 0;
  std::size_t line_;
};

}  // namespace

void run_pipeline(Stream& stream, const Pacing& pacing, const Cutter& cut, const ParserMaker& make_parser) {
  Pipeline pipeline(stream, pacing, cut, make_parser);
  // Most files are one piece, which needs no other thread.
  const std::size_t threads = pipeline.start() ? 1 : pacing.threads;
  parallel_for(threads, threads, [&](std::size_t /*thread*/) { pipeline.work(); });
}

}  // namespace inferbudget
