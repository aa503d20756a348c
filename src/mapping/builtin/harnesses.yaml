# General benchmark harnesses.

# Repetitions are the samples. Aggregates stand in where they are all there is.
google-benchmark:
  match: [context, benchmarks]
  records: benchmarks[*]
  labels: {name: [run_name, name]}
  skip: [{aggregate_unit: percentage}, {skipped: true}, {big_o: true}, {rms: true}]
  failed: {error_occurred: true}
  metrics:
    time:
      - {field: real_time, unit_field: time_unit, unit: ns, when: {run_type: {not: aggregate}}}
      - {field: real_time, unit_field: time_unit, unit: ns, when: {run_type: aggregate}, stat: aggregate_name,
         count: repetitions}
    cpu_time:
      - {field: cpu_time, unit_field: time_unit, unit: ns, when: {run_type: {not: aggregate}}}
      - {field: cpu_time, unit_field: time_unit, unit: ns, when: {run_type: aggregate}, stat: aggregate_name,
         count: repetitions}

pytest-benchmark:
  match: ["benchmarks[0].stats.rounds", "benchmarks[0].fullname"]
  records: benchmarks[*]
  separate: true
  adaptive: true
  labels: {name: fullname}
  settings: [params, param, options]
  metrics:
    time: {field: stats.data, summary: "stats.{stat}", count: stats.rounds, unit: s}

hyperfine:
  match: ["results[0].command", "results[0].mean"]
  records: results[*]
  separate: true
  adaptive: true
  labels: [parameters]
  context: [command]
  invalid: {exit_codes: {not: 0}}
  metrics:
    time: {field: times, summary: "{stat}", unit: s}

# The file does not say which way is better, so a budget on `value` does, unless the unit tells.
github-action-benchmark:
  match: [name, unit, value]
  labels: [name]
  context: [unit]
  metrics:
    time: {field: value, unit_field: unit}
    value: {field: value, unit_field: unit}

# Recognised by its shape. Each measure is a field; only latency has a known unit.
bencher:
  reader: bencher
  labels: [name]
  metrics:
    time: {field: latency, unit: ns}
    latency: {field: latency, unit: ns}

