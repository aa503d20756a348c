# An LLM server under load: vLLM, SGLang, AIPerf, GenAI-Perf, GuideLLM or MLPerf LoadGen.
# Each load (rate, concurrency) is a check of its own. Set max and min to your service's objectives.
budgets:
  # What a user waits before anything appears. Every one of these tools reports p99.
  - metric: ttft
    stat: p99
    max: 2 s
    max_regression: [10%, 20 ms] # both, so that a few milliseconds at light load do not fail

  # How fast one answer streams. This is not the system's throughput.
  - metric: decode_tok_s
    min: 30 tok/s
    max_regression: 5%

  # The whole system's output. Below saturation it only echoes the offered load, so it just warns.
  - metric: output_tok_s
    max_regression: 5%
    severity: warn

# Any failed request fails the gate. To allow some:
#  - metric: error_rate
#    max: 0.1%
