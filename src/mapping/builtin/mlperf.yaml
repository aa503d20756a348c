# LoadGen's summary and its detail log spell the same figures differently. An invalid run prints them all.
mlperf:
  contains: 'MLPerf Results Summary|:::MLLOG \{"key": "loadgen_'
  reader: mlperf
  separate: true
  labels: {scenario: [scenario, effective_scenario], target_qps: [target_qps, effective_target_qps]}
  invalid: [{result is: {not: VALID}}, {result_validity: {not: VALID}}]
  failures: num_errors
  metrics:
    ttft:
      summary: ["{stat} first token latency (ns)", "result_first_token_{stat}_latency_ns"]
      count: result_query_count
      unit: ns
    tpot:
      summary: ["{stat} time to output token (ns)", "{stat} time per output token (ns)",
                "result_time_per_output_token_{stat}_ns", "result_time_to_output_token_{stat}"]
      count: result_query_count
      unit: ns
    e2e_latency: {summary: ["{stat} latency (ns)", "result_{stat}_latency_ns"], count: result_query_count, unit: ns}
    decode_tok_s: {inverse: tpot}
    output_tok_s:
      field: [completed tokens per second, tokens per second, result_completed_tokens_per_second,
              result_tokens_per_second]

