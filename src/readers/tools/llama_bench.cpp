// | model         |     size | backend | ngl | fa |            test |           t/s |
// | llama 8B Q4_0 | 4.33 GiB | CUDA    |  99 |  1 | pp2048 @ d32768 | 18.41 ± 0.02 |
// Columns vary, and stderr and several tables can share the file. Rows get the field names of the JSON output.
#include <re2/re2.h>

#include <map>

#include "base/error.hpp"
#include "readers/tools/tools.hpp"

namespace inferbudget {
namespace {

void add_test(std::string_view test, Fields& record) {
  static const std::map<std::string, RE2> parts = [] {
    std::map<std::string, RE2> all;
    all.try_emplace("n_prompt", R"(pp ?(\d+))");
    all.try_emplace("n_gen", R"(tg ?(\d+))");
    all.try_emplace("n_depth", R"(@ ?d(\d+))");
    return all;
  }();
  for (const auto& [name, pattern] : parts) {
    double count = 0;
    RE2::PartialMatch(std::string(test), pattern, &count);
    record.add(name, count);
  }
}

}  // namespace

void read_llama_bench_markdown(Stream& stream, const Emit& emit) {
  const std::map<std::string, std::string> json_names{{"model", "model_type"}, {"backend", "backends"},
                                                      {"ngl", "n_gpu_layers"}, {"threads", "n_threads"},
                                                      {"fa", "flash_attn"},    {"mmap", "use_mmap"}};
  Strings header;
  Fields record;
  stream.for_each_line([&](std::string_view line) {
    line = trim(line);
    if (!line.starts_with('|') || line.find_first_not_of("|-: ") == std::string_view::npos) return;
    Strings cells;
    for (const std::string_view cell : split(line.substr(1), '|')) cells.emplace_back(trim(cell));
    if (is_one_of("test", cells) && is_one_of("t/s", cells)) header = cells;
    if (header.empty() || cells == header) return;
    if (cells.size() != header.size()) throw Error(Place{stream.name(), stream.line()}, "this row is cut short");
    record.clear();
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) {
      const std::string_view cell = cells[i];
      if (header[i] == "test") {
        add_test(cell, record);
      } else if (header[i] == "t/s") {
        record.add("avg_ts", {Value::Type::cell, cell.substr(0, cell.find(' '))});
      } else {
        record.add(json_names.contains(header[i]) ? json_names.at(header[i]) : header[i], {Value::Type::cell, cell});
      }
    }
    emit(record.record(stream.line()));
  });
}

}  // namespace inferbudget
