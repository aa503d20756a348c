#include "io/decode.hpp"

#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <cerrno>
#include <cstdint>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace inferbudget {
namespace {

/// What one call of a library did.
struct Step {
  std::size_t taken = 0;
  std::size_t given = 0;
  bool broken = false;
  /// The input may end here.
  bool whole = false;
};
using Codec = std::function<Step(std::span<char> in, std::span<char> out)>;

Codec gzip() {
  const auto state = std::make_shared<inflate_state>();
  isal_inflate_init(state.get());
  return [state](std::span<char> in, std::span<char> out) {
    if (state->block_state == ISAL_BLOCK_FINISH) {
      // Tapes and some archivers pad a file with zeros.
      const std::size_t zeros = std::min(std::string_view(in).find_first_not_of('\0'), in.size());
      if (in.empty() || zeros > 0) return Step{.taken = zeros, .whole = true};
      isal_inflate_reset(state.get());  // Another member follows.
    }
    state->crc_flag = ISAL_GZIP;
    state->next_in = reinterpret_cast<std::uint8_t*>(in.data());
    state->avail_in = static_cast<std::uint32_t>(in.size());
    state->next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state->avail_out = static_cast<std::uint32_t>(out.size());
    const bool broken = isal_inflate(state.get()) != ISAL_DECOMP_OK;
    return Step{in.size() - state->avail_in, out.size() - state->avail_out, broken,
                state->block_state == ISAL_BLOCK_FINISH};
  };
}

Codec zstd() {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);  // As far as zstd --long goes.
  return [context, whole = false](std::span<char> in, std::span<char> out) mutable {
    if (in.empty() && whole) return Step{.whole = true};
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context.get(), &to, &from);
    whole = result == 0;
    return Step{from.pos, to.pos, ZSTD_isError(result) != 0, whole};
  };
}

Codec utf16() {
  const std::shared_ptr<void> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  return [converter](std::span<char> in, std::span<char> out) {
    char* from = in.data();
    char* to = out.data();
    std::size_t in_left = in.size();
    std::size_t out_left = out.size();
    const bool broken = iconv(converter.get(), &from, &in_left, &to, &out_left) == SIZE_MAX && errno == EILSEQ;
    return Step{in.size() - in_left, out.size() - out_left, broken, in_left == 0};
  };
}

/// Pulls a stream through a codec.
class Decoder {
 public:
  Decoder(Stream source, Codec codec, std::string_view kind)
      : source_(std::move(source)), codec_(std::move(codec)), kind_(kind) {}

  std::size_t read(char* buffer, std::size_t size) {
    // A codec gives a character whole or not at all, so it needs some room.
    if (spare_.empty() && size >= kRoom) return decode({buffer, size});
    if (spare_.empty()) {
      spare_.resize(kRoom);
      spare_.resize(decode(spare_));
    }
    const std::size_t given = spare_.copy(buffer, size);
    spare_.erase(0, given);
    return given;
  }

 private:
  static constexpr std::size_t kRoom = 16;

  std::size_t decode(std::span<char> out) {
    while (true) {
      if (pending_.size() < kRoom) {
        std::ranges::copy(pending_, input_.begin());
        const std::size_t kept = pending_.size();
        pending_ = {input_.data(), kept + source_.read(input_.data() + kept, input_.size() - kept)};
      }
      const Step step = codec_(pending_, out);
      pending_ = pending_.subspan(step.taken);
      taken_ += step.taken;
      given_ += step.given;
      if (step.broken) throw Error(Place{source_.name()}, "the {} data is damaged near byte {}", kind_, taken_);
      if (given_ > limits::kFreelyInflated && given_ / limits::kInflation > taken_) {
        throw Error(Place{source_.name()}, "decompresses to more than {} times its size", limits::kInflation);
      }
      if (step.given > 0) return step.given;
      if (step.taken > 0) continue;
      if (!step.whole) throw Error(Place{source_.name()}, "the {} data is cut short at byte {}", kind_, taken_);
      return 0;
    }
  }

  Stream source_;
  Codec codec_;
  std::string_view kind_;
  std::vector<char> input_ = std::vector<char>(std::size_t{64} * 1024);
  std::span<char> pending_;
  std::string spare_;
  std::size_t taken_ = 0;
  std::size_t given_ = 0;
};

Stream through(Stream stream, Codec codec, std::string_view kind) {
  std::string name = stream.name();
  const auto decoder = std::make_shared<Decoder>(std::move(stream), std::move(codec), kind);
  Stream decoded(std::move(name), [decoder](char* buffer, std::size_t size) { return decoder->read(buffer, size); });
  decoded.is_decoded = true;
  return decoded;
}

Stream decompressed(Stream stream) {
  const std::string_view magic = stream.peek(4);
  if (magic.starts_with("\x1f\x8b")) return through(std::move(stream), gzip(), "gzip");
  // pzstd starts with a skippable frame.
  const bool is_skippable = magic.size() == 4 && magic.ends_with("\x2a\x4d\x18") && magic[0] >> 4 == 5;
  if (magic == "\x28\xb5\x2f\xfd" || is_skippable) return through(std::move(stream), zstd(), "zstd");
  return stream;
}

Stream as_utf8(Stream stream) {
  const std::string_view mark = stream.peek(3);
  if (mark.starts_with("\xff\xfe") || mark.starts_with("\xfe\xff"))
    return through(std::move(stream), utf16(), "UTF-16");
  if (mark == "\xef\xbb\xbf") stream.skip(3);
  return stream;
}

}  // namespace

Stream as_text(Stream bytes) {
  const auto reopen = bytes.reopen;
  Stream text = as_utf8(decompressed(std::move(bytes)));
  if (reopen) text.reopen = [reopen] { return as_text(reopen()); };
  return text;
}

}  // namespace inferbudget
