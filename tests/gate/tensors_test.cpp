#include <fmt/format.h>
#include <rapidcheck.h>
#include <zip.h>

#include <cmath>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

template <typename Number>
std::string bytes(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::string safetensors(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string header =
      fmt::format(R"({{"w": {{"dtype": "{}", "shape": {}, "data_offsets": [0, {}]}}}})", type, shape, data.size());
  return bytes<std::uint64_t>({header.size()}) + header + data;
}

std::string npy(const std::string& descr, bool is_fortran, const std::string& data) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': (2, 3), }}\n", descr, is_fortran ? "True" : "False");
  return std::string("\x93NUMPY\1\0", 8) + bytes<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header +
         data;
}

/// Two blocks of Q8_0.
std::string gguf(std::uint16_t second_scale, std::uint32_t type = 8) {
  std::string file = "GGUF" + bytes<std::uint32_t>({3}) + bytes<std::uint64_t>({1, 0, 1}) + "w" +
                     bytes<std::uint32_t>({1}) + bytes<std::uint64_t>({64}) + bytes<std::uint32_t>({type}) +
                     bytes<std::uint64_t>({0});
  file.resize(64);
  return file + bytes<std::uint16_t>({0x3c00}) + std::string(32, '\xff') + bytes<std::uint16_t>({second_scale}) +
         std::string(32, '\xff');
}

Result scanned(const std::string& file) { return Sandbox("w.bin", file).check("metric: nonfinite, max: 0", "w.bin"); }

Result compared(const std::string& budget, const std::string& now, const std::string& before) {
  return Sandbox({{"a.bin", now}, {"b.bin", before}}).check(budget, "a.bin --baseline b.bin");
}

}  // namespace

TEST_CASE("each small float type has its own largest value and its own NaN") {
  for (const auto& [type, largest, value, bad] : std::vector<std::tuple<std::string, std::string, float, std::string>>{
           {"F16", "\xff\x7b", 65504, "\x01\xfc"},
           {"BF16", "\x7f\x7f", 0x1.fep127F, "\x80\x7f"},
           {"F8_E4M3", "\xfe", -448, "\x7f"},
           {"F8_E5M2", "\x7b", 57344, "\x7c"},
           {"F8_E4M3FNUZ", "\x7f", 240, "\x80"},
           {"F8_E5M2FNUZ", "\x7f", 57344, "\x80"},
           {"F8_E8M0", "\xfe", 0x1p127F, "\xff"}}) {
    CHECK(compared("metric: output_error, max: 0", safetensors(type, "[1]", largest),
                   safetensors("F32", "[1]", bytes<float>({value})))
              .status == 0);
    CHECK(scanned(safetensors(type, "[1]", largest)).status == 0);
    CHECK_SAYS(scanned(safetensors(type, "[2]", largest + bad)).said,
               "w has NaN or infinity in 1 of its 2 values, first at [1]");
  }
}

TEST_CASE("a NaN or a change is found at its index wherever it lies in a large tensor") {
  for (const std::size_t at : {0, 65'535, 65'536, 1'048'576, 2'099'999}) {
    std::vector<float> numbers(2'100'000, 1);
    const std::string before = safetensors("F32", "[2100, 1000]", bytes(numbers));
    numbers[at] = NAN;
    const std::string said =
        compared("metric: output_match, min: 100%", safetensors("F32", "[2100, 1000]", bytes(numbers)), before).said;
    CHECK_SAYS(said, fmt::format("first at [{}, {}]", at / 1000, at % 1000));
    CHECK_SAYS(said, fmt::format("w at [{}, {}] is nan, against 1", at / 1000, at % 1000));
  }
}

TEST_CASE("NumPy's files are compared by index, whatever their order") {
  const std::string rows = npy("<i2", false, bytes<std::int16_t>({1, 2, 3, 4, 5, 6}));
  CHECK(compared("metric: output_match, min: 100%",
                 npy(">i2", true, bytes<std::int16_t>({256, 1024, 512, 1280, 768, 1536})), rows)
            .status == 0);
  const std::string damaged = npy("<f4", true, bytes<float>({0, INFINITY, 0, 0, 0, 0}));
  CHECK_SAYS(scanned(damaged).said, "first at [1, 0]");

  const Sandbox box;
  zip_t* const archive = zip_open("w.npz", ZIP_CREATE, nullptr);
  zip_file_add(archive, "ids.npy", zip_source_buffer(archive, rows.data(), rows.size(), 0), 0);
  zip_file_add(archive, "logits.npy", zip_source_buffer(archive, damaged.data(), damaged.size(), 0), 0);
  REQUIRE(zip_close(archive) == 0);
  CHECK_SAYS(box.check("metric: nonfinite, max: 0", "w.npz").said, "logits has NaN");
}

TEST_CASE("a quantised tensor is judged by its scales, and compared by its bytes") {
  CHECK(scanned(gguf(0x3c00)).status == 0);
  CHECK_SAYS(scanned(gguf(0x7e00)).said, "1 of its 2 blocks, first at [32]");
  CHECK(compared("metric: output_match, min: 100%", gguf(0x3c00), gguf(0x3c00)).status == 0);
  CHECK(compared("metric: output_match, min: 100%", gguf(0x3c01), gguf(0x3c00)).status == 1);
  CHECK(compared("metric: output_error, max: 1", gguf(0x3c01), gguf(0x3c00)).status == 2);
}

TEST_CASE("what cannot be checked is refused") {
  CHECK_SAYS(scanned(npy("|O", false, "")).said, "pickle");
  CHECK_SAYS(scanned(safetensors("F128", "[1]", std::string(16, 'x'))).said, "'F128' cannot be checked");
  CHECK_SAYS(scanned(safetensors("F32", "[4294967296, 4294967296]", "")).said, "impossible");
  CHECK_SAYS(scanned(gguf(0, 99)).said, "cannot be checked");
  const Sandbox box({{"m/a.safetensors", safetensors("U8", "[1]", "x")},
                     {"m/index.json", R"({"weight_map": {"w": "a.safetensors", "v": "b.safetensors"}})"}});
  CHECK_SAYS(box.check("metric: nonfinite, max: 0", "m").said, "b.safetensors: No such file");
  CHECK(rc::check([] {
    const std::string data = bytes(std::vector(6, 1.0F));
    const std::string file = *rc::gen::element(gguf(0), npy("<f4", false, data), safetensors("F32", "[6]", data));
    RC_ASSERT(scanned(file.substr(0, *rc::gen::inRange<std::size_t>(0, file.size()))).status == 2);
  }));
}

}  // namespace inferbudget::test
