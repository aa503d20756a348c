# Robot policies and one-off harnesses.

# One control step a line. The first token comes out of prefill.
openvla:
  extends: plain
  match: [tokenize_ms, image_preprocess_ms, host_to_device_ms, prefill_ms]
  failed: [{error_type: true}, {error: true}, {valid_action: false}]
  metrics:
    ttft: {sum: [tokenize_ms, image_preprocess_ms, host_to_device_ms, prefill_ms]}

# A cold row, then warm ones, in nanoseconds.
bonsai:
  extends: plain
  match: ["rows[0].first_token_latency_ns", "rows[0].decode_steady_tok_s"]
  records: rows[*]
  labels: [prompt_tokens]
  context: {backend: backend}
  metrics:
    ttft: first_token_latency_ns
    decode_tok_s: decode_steady_tok_s
    itl: {gaps: [first_token_latency_ns, "ternary_decode_intervals[*].callback_ns"]}
    e2e_latency: {field: wall_ns, stages: [first_token_latency_ns, decode_steady_ns]}

# A per-token event trace. Its statistics skip NaN, so the flags are the evidence.
aprender:
  match: [events, model.num_layers, error_count]
  reader: aprender
  records: events[*]
  title: step
  context: {model: model.name}
  skip: {type: TaskStateEntered}
  failed: [{error: true}, {type: ExecutionFailed}]
  failures: error_count
  nonfinite: [{stats.has_nan: true}, {stats.has_inf: true}]
  metrics:
    ttft: ttft_ms
    tpot: tpot_ms
    decode_tok_s: {inverse: tpot}
    itl: {gaps: token_times_ms}
    e2e_latency: e2e_ms

# A checkpoint's tensors. The status can be stale, so each tensor is judged too.
tensor-report:
  match: [status, "tensors[0].finite"]
  records: tensors[*]
  title: path
  nonfinite: {finite: false}
  invalid: {status: {not: pass}}

