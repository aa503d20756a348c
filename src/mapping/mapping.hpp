#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/query.hpp"
#include "parse/number.hpp"
#include "parse/yaml.hpp"

namespace inferbudget {

/// One way to get a metric from a record. docs/formats.md explains the keys, which have these names.
struct Rule {
  Strings field;
  Strings sum;
  Strings gaps;
  Strings summary;
  std::string stat;
  std::string inverse;
  Strings count;
  Strings stages;
  std::optional<Unit> unit;
  std::string unit_field;
  Filter when;
};

/// Holds where one of its filters does.
using AnyOf = std::vector<Filter>;
/// Each name with the paths where its value may be, best first.
using NamedFields = std::map<std::string, Strings>;

/// A format: how to recognise its files, and what their fields mean. Built-in formats and a team's own are alike.
struct Mapping {
  std::string name;
  /// For a team's own format, the fingerprint of all that says what its records mean.
  std::string definition;
  Strings files;
  Strings match;
  std::string contains;

  /// A row of the table in readers/readers.cpp, for what a mapping cannot say.
  std::string reader;
  Strings pattern;
  Strings columns;
  std::optional<Decimal> decimal;
  std::string records;
  bool separate = false;
  bool adaptive = false;

  AnyOf skip;
  AnyOf warmup;
  AnyOf failed;
  AnyOf unsuccessful;
  AnyOf invalid;
  AnyOf nonfinite;
  Strings settings;
  Strings failures;
  Strings successes;
  Strings attempts;
  Strings failure_rate;
  Strings totals_in;
  Strings prompt_tokens;
  Strings output_tokens;
  Strings total_prompt_tokens;
  Strings total_output_tokens;

  Strings outputs;
  Strings logprobs;
  Strings pair_by;

  Strings title;
  NamedFields labels;
  NamedFields context;
  std::map<std::string, std::vector<Rule>> metrics;
};

/// `records: auto` takes each of a lone document's lists of objects, as a series of its own.
constexpr std::string_view kAutoRecords = "auto";

/// The formats that ship with the program, in the order in which a file is offered to them.
const std::vector<Mapping>& builtin_formats();
const Mapping& builtin_format(std::string_view name);

/// The value of a budget file's `formats:`.
std::vector<Mapping> parse_formats(const yaml::Node& formats);

}  // namespace inferbudget
