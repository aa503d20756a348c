#include "readers/tensors/data_type.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace inferbudget {
namespace {

template <typename Number>
Number load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

/// A floating-point format, which is not finite where its bits, flipped and masked, reach `kLeast`.
template <typename Bits, Bits kMask, Bits kLeast, Bits kFlip = 0>
struct Format {
  static constexpr std::size_t kBytes = sizeof(Bits);
  static bool is_bad(const char* bytes) { return static_cast<Bits>((load<Bits>(bytes) ^ kFlip) & kMask) >= kLeast; }
};
using F64 = Format<std::uint64_t, 0x7fffffffffffffff, 0x7ff0000000000000>;
using F32 = Format<std::uint32_t, 0x7fffffff, 0x7f800000>;
using F16 = Format<std::uint16_t, 0x7fff, 0x7c00>;
using Bf16 = Format<std::uint16_t, 0x7fff, 0x7f80>;
using E5m2 = Format<std::uint8_t, 0x7f, 0x7c>;
using E4m3 = Format<std::uint8_t, 0x7f, 0x7f>;
using Fnuz = Format<std::uint8_t, 0xff, 0xff, 0x7f>;
using E8m0 = Format<std::uint8_t, 0xff, 0xff>;

/// IQ1_M spreads its scale over the top nibbles of four words.
struct Nibbles {
  static bool is_bad(const char* bytes) {
    std::uint16_t scale = 0;
    for (std::size_t i = 0; i < 4; ++i) scale |= (load<std::uint16_t>(bytes + 2 * i) >> 12U) << (4 * i);
    return F16::is_bad(reinterpret_cast<const char*>(&scale));
  }
};

/// Looks at the scales of quantised blocks, as llama.cpp's --check-tensors does.
template <typename Scale, std::size_t... kOffsets>
void scales(std::span<const char> bytes, std::size_t block_bytes, std::vector<std::size_t>& found) {
  for (std::size_t at = 0; at < bytes.size(); at += block_bytes) {
    if ((Scale::is_bad(&bytes[at + kOffsets]) || ...)) found.push_back(at / block_bytes);
  }
}

template <typename Element>
void elements(std::span<const char> bytes, std::size_t /*block_bytes*/, std::vector<std::size_t>& found) {
  // Without a branch, the compiler looks at a vector at a time.
  std::uint8_t any = 0;
  for (std::size_t i = 0; i < bytes.size() / Element::kBytes; ++i)
    any |= Element::is_bad(&bytes[i * Element::kBytes]) ? 1 : 0;
  if (any != 0) scales<Element, 0>(bytes, Element::kBytes, found);
}

template <typename Number>
void native(const char* bytes, std::span<double> into) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = static_cast<double>(load<Number>(bytes + i * sizeof(Number)));
}

/// A float of one or two bytes, through a table of all its values.
template <typename Element, int kExponent, int kFraction, int kBias, bool kHasInfinity>
void small(const char* bytes, std::span<double> into) {
  static const std::vector<float> table = [] {
    std::vector<float> values;
    for (std::uint32_t bits = 0; bits < 1U << (8 * Element::kBytes); ++bits) {
      const auto fraction = static_cast<int>(bits & ((1U << kFraction) - 1));
      const auto exponent = static_cast<int>((bits >> kFraction) & ((1U << kExponent) - 1));
      const bool is_subnormal = exponent == 0 && kFraction > 0;
      float size = std::ldexp(static_cast<float>(fraction + (is_subnormal ? 0 : 1 << kFraction)),
                              (is_subnormal ? 1 : exponent) - kBias - kFraction);
      if (Element::is_bad(reinterpret_cast<const char*>(&bits))) size = kHasInfinity && fraction == 0 ? INFINITY : NAN;
      values.push_back(bits >> (kExponent + kFraction) != 0 ? -size : size);
    }
    return values;
  }();
  using Bits = std::conditional_t<Element::kBytes == 1, std::uint8_t, std::uint16_t>;
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = table[load<Bits>(bytes + i * Element::kBytes)];
}

constexpr auto kTypes = std::to_array<DataType>({
    {"F64", 28, 8, 1, elements<F64>, native<double>, 1e-7, 1e-7},
    {"F32", 0, 4, 1, elements<F32>, native<float>, 1e-5, 1.3e-6},
    {"F16", 1, 2, 1, elements<F16>, small<F16, 5, 10, 15, true>, 1e-5, 1e-3},
    {"BF16", 30, 2, 1, elements<Bf16>, small<Bf16, 8, 7, 127, true>, 1e-5, 1.6e-2},
    {"F8_E5M2", -1, 1, 1, elements<E5m2>, small<E5m2, 5, 2, 15, true>},
    {"F8_E4M3", -1, 1, 1, elements<E4m3>, small<E4m3, 4, 3, 7, false>},
    {"F8_E5M2FNUZ", -1, 1, 1, elements<Fnuz>, small<Fnuz, 5, 2, 16, false>},
    {"F8_E4M3FNUZ", -1, 1, 1, elements<Fnuz>, small<Fnuz, 4, 3, 8, false>},
    {"F8_E8M0", -1, 1, 1, elements<E8m0>, small<E8m0, 8, 0, 127, false>},
    {"F6_E2M3", -1, 3, 4},
    {"F6_E3M2", -1, 3, 4},
    {"F4", -1, 1, 2},
    {"BOOL", -1, 1, 1, nullptr, native<std::uint8_t>},
    {"I8", 24, 1, 1, nullptr, native<std::int8_t>},
    {"U8", -1, 1, 1, nullptr, native<std::uint8_t>},
    {"I16", 25, 2, 1, nullptr, native<std::int16_t>},
    {"U16", -1, 2, 1, nullptr, native<std::uint16_t>},
    {"I32", 26, 4, 1, nullptr, native<std::int32_t>},
    {"U32", -1, 4, 1, nullptr, native<std::uint32_t>},
    {"I64", 27, 8, 1, nullptr, native<std::int64_t>},
    {"U64", -1, 8, 1, nullptr, native<std::uint64_t>},
    {"Q4_0", 2, 18, 32, scales<F16, 0>},
    {"Q4_1", 3, 20, 32, scales<F16, 0, 2>},
    {"Q5_0", 6, 22, 32, scales<F16, 0>},
    {"Q5_1", 7, 24, 32, scales<F16, 0, 2>},
    {"Q8_0", 8, 34, 32, scales<F16, 0>},
    {"Q8_1", 9, 36, 32, scales<F16, 0, 2>},
    {"IQ4_NL", 20, 18, 32, scales<F16, 0>},
    {"MXFP4", 39, 17, 32, scales<E8m0, 0>},
    {"Q2_K", 10, 84, 256, scales<F16, 80, 82>},
    {"Q3_K", 11, 110, 256, scales<F16, 108>},
    {"Q4_K", 12, 144, 256, scales<F16, 0, 2>},
    {"Q5_K", 13, 176, 256, scales<F16, 0, 2>},
    {"Q6_K", 14, 210, 256, scales<F16, 208>},
    {"Q8_K", 15, 292, 256, scales<F32, 0>},
    {"IQ2_XXS", 16, 66, 256, scales<F16, 0>},
    {"IQ2_XS", 17, 74, 256, scales<F16, 0>},
    {"IQ3_XXS", 18, 98, 256, scales<F16, 0>},
    {"IQ1_S", 19, 50, 256, scales<F16, 0>},
    {"IQ3_S", 21, 110, 256, scales<F16, 0>},
    {"IQ2_S", 22, 82, 256, scales<F16, 0>},
    {"IQ4_XS", 23, 136, 256, scales<F16, 0>},
    {"IQ1_M", 29, 56, 256, scales<Nibbles, 48>},
    {"TQ1_0", 34, 54, 256, scales<F16, 52>},
    {"TQ2_0", 35, 66, 256, scales<F16, 64>},
    {"NVFP4", 40, 36, 64},
    {"Q1_0", 41, 18, 128, scales<F16, 0>},
    {"Q2_0", 42, 18, 64, scales<F16, 0>},
});

}  // namespace

const DataType& data_type_named(std::string_view name) {
  const auto* const found = std::ranges::find(kTypes, name, &DataType::name);
  if (found == kTypes.end()) throw Error("the data type '{}' cannot be checked", shorten(name, 20));
  return *found;
}

const DataType& gguf_data_type(std::uint32_t number) {
  const auto* const found =
      std::ranges::find_if(kTypes, [&](const DataType& type) { return std::cmp_equal(type.gguf, number); });
  if (found == kTypes.end()) throw Error("GGUF's data type {} cannot be checked", number);
  return *found;
}

}  // namespace inferbudget
