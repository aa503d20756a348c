#include "readers/snapshot/stored_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/limits.hpp"

namespace inferbudget {
namespace {

using Out = nlohmann::ordered_json;
using enum Output::Form;

/// JSON has no NaN, so such numbers are listed apart by their positions.
void add_numbers(const Output& output, Out& out) {
  std::vector<double> numbers(output.size());
  output.fill(0, numbers);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (std::isfinite(numbers[i])) continue;
    out[std::isnan(numbers[i]) ? "nan" : numbers[i] > 0 ? "infinity" : "-infinity"].push_back(i);
    numbers[i] = 0;
  }
  if (!output.shape.empty()) out["shape"] = output.shape;
  out["numbers"] = numbers;
  if (output.form == whole_numbers) out["whole"] = true;
  if (output.rtol > 0) out["tolerances"] = {output.atol, output.rtol};
}

std::size_t index_below(double number, double end, const StrictJson& json) {
  if (number < 0 || number >= end) json.fail("outputs");
  return static_cast<std::size_t>(number);
}

}  // namespace

Out outputs_json(const Series& series) {
  const std::vector<Output>& outputs = *series.outputs;
  if (outputs.size() > limits::kStoredOutputs) return nullptr;
  const auto is_private = [](const Output& output) { return output.holds_token_ids || output.form == opaque; };
  std::size_t numbers = 0;
  for (const Output& output : outputs) numbers += output.has_numbers() && !is_private(output) ? output.size() : 0;
  Out all = Out::array();
  for (const Output& output : outputs) {
    Out& out = all.emplace_back(Out::object());
    if (output.is_blank) out["blank"] = true;
    if (!output.key.empty()) out["key"] = output.key;
    if (const std::uint64_t digest = is_private(output) ? digest_of(output) : output.digest; digest != 0)
      out["hash"] = fmt::format("{:x}", digest);
    if (output.form == text || is_private(output)) continue;
    output.has_numbers() && numbers <= limits::kStoredOutputs ? add_numbers(output, out) : void(out["left_out"] = true);
  }
  return all;
}

std::vector<Output> read_outputs(const StrictJson& series) {
  std::vector<Output> outputs;
  for (const StrictJson& json : series.objects("outputs")) {
    const bool has_numbers = is_one_of("numbers", json.keys());
    Output& output = outputs.emplace_back(json.text("key"), json.flag("left_out") ? left_out
                                                            : !has_numbers        ? text
                                                            : json.flag("whole")  ? whole_numbers
                                                                                  : fractions);
    output.is_blank = json.flag("blank");
    const std::string hash = json.text("hash");
    std::from_chars(hash.data(), hash.data() + hash.size(), output.digest, 16);
    if (!has_numbers) continue;
    output.numbers = json.numbers("numbers");
    for (const double extent : json.numbers("shape")) output.shape.push_back(index_below(extent, 1e17, json));
    if (output.size() != output.numbers.size()) json.fail("shape");
    for (const char* word : {"nan", "infinity", "-infinity"}) {
      for (const double at : json.numbers(word))
        output.numbers[index_below(at, static_cast<double>(output.size()), json)] = parse_number(word).value_or(0);
    }
    if (const auto tolerances = json.numbers("tolerances"); tolerances.size() == 2)
      std::tie(output.atol, output.rtol) = std::tie(tolerances[0], tolerances[1]);
  }
  return outputs;
}

}  // namespace inferbudget
