// vLLM and SGLang keep one entry a request in parallel arrays, failures included, in seconds:
// {"ttfts": [0.04, 0], "itls": [[0.011, 0.012], []], "output_lens": [3, 0], "errors": ["", "Traceback ..."], ...}
// Failed requests can have a TTFT, and "successes" can have no tokens, so no single array tells which worked.
#include "readers/tools/tools.hpp"

namespace inferbudget {

void reshape_serving(Reshaping& result) {
  const Row ttfts = result.json["ttfts"].elements();
  const Row itls = result.json["itls"].elements();
  const Row lengths = result.json["output_lens"].elements();
  const Row errors = result.json["errors"].elements();
  if (ttfts.empty() || itls.empty() || lengths.empty() || errors.empty()) return;
  if (itls.size() != ttfts.size() || lengths.size() != ttfts.size() || errors.size() != ttfts.size()) {
    throw Error("ttfts, itls, output_lens and errors differ in length");
  }
  std::vector<double>& first_tokens = result.lists.emplace_back();
  std::vector<double>& per_token = result.lists.emplace_back();
  std::vector<double>& gaps = result.lists.emplace_back();
  std::vector<double>& latencies = result.lists.emplace_back();
  std::size_t all_gaps = 0;
  for (const Value& list : itls) all_gaps += list.elements().size();
  gaps.reserve(all_gaps);
  for (std::size_t i = 0; i < ttfts.size(); ++i) {
    const double ttft = ttfts[i].number().value_or(0);
    const double tokens = lengths[i].number().value_or(0);
    if (errors[i].is_set() || tokens <= 0 || ttft <= 0 || !itls[i].is_list()) continue;
    double decoding = 0;
    for (const Value& gap : itls[i].elements()) decoding += gaps.emplace_back(gap.number().value_or(0));
    first_tokens.push_back(ttft);
    latencies.push_back(ttft + decoding);
    if (tokens > 1) per_token.push_back(decoding / (tokens - 1));
  }
  result.document.set("succeeded_requests", static_cast<double>(first_tokens.size()));
  result.document.set("failed_requests", static_cast<double>(ttfts.size() - first_tokens.size()));
  result.document.set("request_ttfts", std::span<const double>(first_tokens));
  result.document.set("request_tpots", std::span<const double>(per_token));
  result.document.set("request_itls", std::span<const double>(gaps));
  result.document.set("request_latencies", std::span<const double>(latencies));
}

}  // namespace inferbudget
