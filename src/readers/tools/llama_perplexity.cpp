// 1.56.485.685 I Final estimate: PPL = 9.9705 +/- 0.07646      or, with --kl-divergence,
// Mean PPL(Q)  : 11048.558328 ± 1735.623002     99.0%   KLD:   0.901922     Same top p: 62.500 ± 2.159 %
// The tool exits with 0 whatever happens. A model of NaN prints "[1]nan," and no estimate.
#include <re2/re2.h>

#include <map>

#include "readers/tools/tools.hpp"

namespace inferbudget {

void read_llama_perplexity(Stream& stream, const Emit& emit) {
  static const RE2 start(R"(over (\d+) chunks, n_ctx=(\d+))");
  static const RE2 estimate(R"((?:Final estimate: PPL =|Mean PPL\(Q\) *:) *(\S+))");
  static const RE2 nonfinite(R"(\[\d+\]-?(nan|inf))");
  static const RE2 divergence(R"((Mean|Median|Max|Min|[\d.]+)(?:imum|%)? +KLD: *(\S+))");
  static const RE2 same_top(R"(Same top p: *(\S+))");
  std::map<std::string, std::string> fields;
  const auto finish = [&] {
    if (!fields.contains("ppl_mean"))
      throw Error(Place{stream.name(), stream.line()},
                  "llama-perplexity gave no estimate: the run was cut short, its text was too short, or its standard "
                  "error was not kept");
    Fields record;
    for (const auto& [key, text] : fields) record.add(key, {Value::Type::cell, text});
    emit(record.record(0));
    fields.clear();
  };
  stream.for_each_line([&](std::string_view text) {
    const re2::StringPiece line(text.data(), text.size());
    std::string first;
    std::string second;
    if (RE2::PartialMatch(line, start, &first, &second)) {
      if (!fields.empty()) finish();
      fields = {{"chunks", first}, {"n_ctx", second}};
    }
    if (RE2::PartialMatch(line, estimate, &first) || RE2::PartialMatch(line, nonfinite, &first))
      fields["ppl_mean"] = first;
    if (RE2::PartialMatch(line, same_top, &first)) fields["top_mean"] = first;
    if (!RE2::PartialMatch(line, divergence, &first, &second)) return;
    const auto percent = parse_number(first);
    fields.emplace("kld_" + (percent ? Stat::at(*percent).name() : lower(first)), second);
  });
  finish();
}

}  // namespace inferbudget
