// Any bytes as an artifact: no crash, and the same outcome however they are cut into pieces.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "readers/artifact.hpp"

namespace {

using namespace inferbudget;

std::string outcome(const std::string& bytes, std::size_t piece_bytes) {
  try {
    std::string counts;
    for (const Series& series :
         read_artifact(Stream::of_text("file", bytes), true, {.everything = true, .survey = true}, {1, piece_bytes})
             .series) {
      counts +=
          fmt::format("{} {} {} {};", series.selection.text, series.count, series.nonfinite, series.problem.empty());
    }
    return counts;
  } catch (const Error& error) {
    return error.cause.contains("quote is never closed") ? "unclosed" : "refused";
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  // A stray quote in a table can put a cut inside a later cell that has a line break. That is refused, never misread.
  const std::string in_pieces = outcome(bytes, 1 + size * 7 % 61);
  if (in_pieces != outcome(bytes, size + 1) && in_pieces != "unclosed") std::abort();
  return 0;
}
