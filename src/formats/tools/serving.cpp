// vLLM and SGLang keep one entry a request in parallel arrays, failures included, in seconds:
// {"ttfts": [0.04, 0], "itls": [[0.011, 0.012], []], "output_lens": [3, 0], "errors": ["", "Traceback ..."], ...}
// Failed requests can have a TTFT, and "successes" can have no tokens, so no single array tells which worked.
#include <cmath>

#include "formats/tools/tools.hpp"
#include "formats/value.hpp"
#include "model/error.hpp"

namespace inferbudget {
namespace {

double number_of(Json json) {
  double number = 0;
  return json.get(number) == simdjson::SUCCESS ? number : number_in(value_of(json)).value_or(0);
}

}  // namespace

void reshape_serving(Reshaping& result) {
  const std::vector<Json> ttfts = elements_at(result.json, "/ttfts");
  const std::vector<Json> itls = elements_at(result.json, "/itls");
  const std::vector<Json> lengths = elements_at(result.json, "/output_lens");
  const std::vector<Json> errors = elements_at(result.json, "/errors");
  if (ttfts.empty() || itls.empty() || lengths.empty() || errors.empty()) return;
  if (itls.size() != ttfts.size() || lengths.size() != ttfts.size() || errors.size() != ttfts.size()) {
    throw Error("ttfts, itls, output_lens and errors differ in length");
  }
  std::vector<double>& first_tokens = result.lists.emplace_back();
  std::vector<double>& per_token = result.lists.emplace_back();
  std::vector<double>& gaps = result.lists.emplace_back();
  std::vector<double>& latencies = result.lists.emplace_back();
  std::size_t all_gaps = 0;
  for (const Json list : itls) all_gaps += list.is_array() ? simdjson::dom::array(list).size() : 0;
  gaps.reserve(all_gaps);
  for (std::size_t i = 0; i < ttfts.size(); ++i) {
    const double ttft = number_of(ttfts[i]);
    const double tokens = number_of(lengths[i]);
    if (is_set(value_of(errors[i])) || tokens <= 0 || ttft <= 0 || !itls[i].is_array()) continue;
    double decoding = 0;
    for (const Json gap : simdjson::dom::array(itls[i])) decoding += gaps.emplace_back(number_of(gap));
    first_tokens.push_back(ttft);
    latencies.push_back(ttft + decoding);
    if (tokens > 1) per_token.push_back(decoding / (tokens - 1));
  }
  result.document.add("succeeded_requests", static_cast<double>(first_tokens.size()));
  result.document.add("failed_requests", static_cast<double>(ttfts.size() - first_tokens.size()));
  result.document.add("request_ttfts", Numbers(first_tokens));
  result.document.add("request_tpots", Numbers(per_token));
  result.document.add("request_itls", Numbers(gaps));
  result.document.add("request_latencies", Numbers(latencies));
}

}  // namespace inferbudget
