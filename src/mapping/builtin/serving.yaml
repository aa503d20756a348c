# Load generators for LLM servers. docs/formats.md says what each tool means by TPOT and ITL.

# It shares vLLM's fields but says nothing of failures, unless it has the per-request arrays.
sglang:
  extends: vllm-serve
  match: [total_output_tokens_retokenized, completed, mean_e2e_latency_ms]
  labels: {rate: request_rate, concurrency: max_concurrency, input_len: random_input_len, output_len: random_output_len}
  context: {model: server_info.model_path, backend: backend, dataset: dataset_name}
  # The server counts tokens that are in no answer.
  total_output_tokens: total_output_tokens_retokenized
  settings: [server_info, burstiness, accept_length]

vllm-serve:
  match: [model_id, num_prompts, completed, duration, output_throughput]
  reader: serving
  separate: true
  labels: {rate: request_rate, concurrency: max_concurrency}
  context: {model: model_id, backend: backend, prompts: num_prompts, burstiness: burstiness}
  settings: [burstiness, generated_texts]
  failures: [failed_requests, failed]
  successes: &completed [succeeded_requests, completed]
  attempts: num_prompts
  outputs: "generated_texts[*]"
  total_prompt_tokens: total_input_tokens
  total_output_tokens: total_output_tokens
  metrics:
    ttft: [{field: request_ttfts, unit: s}, {summary: "{stat}_ttft_ms", count: *completed}]
    tpot: [{field: request_tpots, unit: s}, {summary: "{stat}_tpot_ms", count: *completed}]
    itl: [{field: request_itls, unit: s}, {summary: "{stat}_itl_ms", count: *completed}]
    e2e_latency:
      - {field: request_latencies, unit: s}
      - {summary: ["{stat}_e2el_ms", "{stat}_e2e_latency_ms"], count: *completed}
    decode_tok_s: {inverse: tpot}
    output_tok_s: output_throughput

vllm-latency:
  match: [avg_latency, latencies, percentiles]
  separate: true
  metrics:
    e2e_latency: {field: latencies, unit: s}

# Its tokens_per_second counts the prompts too, so it is no output_tok_s.
vllm-throughput:
  match: [elapsed_time, num_requests, total_num_tokens, tokens_per_second]
  separate: true
  labels: [num_requests]
  metrics:
    time: {field: elapsed_time, unit: s}

aiperf:
  extends: genai-perf
  match: [input_config, was_cancelled, error_summary]
  labels: {concurrency: input_config.loadgen.concurrency, rate: input_config.loadgen.request_rate,
           input_len: input_config.input.prompt.input_tokens.mean, gpu: gpu}
  context: {model: "input_config.endpoint.model_names[0]"}
  invalid: {was_cancelled: true}

# Its inter_token_latency is one request's time per token, which is tpot here.
genai-perf:
  match: [input_config, request_latency.unit]
  reader: genai-perf
  separate: true
  labels:
    concurrency: [input_config.concurrency, input_config.perf_analyzer.stimulus.concurrency]
    rate: [input_config.request_rate, input_config.perf_analyzer.stimulus.request_rate]
    input_len: [input_config.synthetic_input_tokens_mean, input_config.input.synthetic_tokens.mean]
    gpu: gpu
  context: {model: ["input_config.model_names[0]", "input_config.model[0]"]}
  settings: [input_config]
  failures: error_request_count.avg
  successes: &requests request_count.avg
  prompt_tokens: input_sequence_length.avg
  output_tokens: output_sequence_length.avg
  metrics:
    ttft: {summary: "time_to_first_token.{stat}", unit_field: time_to_first_token.unit, unit: ms, count: *requests}
    tpot: {summary: "inter_token_latency.{stat}", unit_field: inter_token_latency.unit, unit: ms, count: *requests}
    itl: {summary: "inter_chunk_latency.{stat}", unit_field: inter_chunk_latency.unit, unit: ms}
    e2e_latency: {summary: "request_latency.{stat}", unit_field: request_latency.unit, unit: ms, count: *requests}
    decode_tok_s: [{summary: "output_token_throughput_per_user.{stat}", count: *requests}, {inverse: tpot}]
    output_tok_s: output_token_throughput.avg
    peak_gpu_memory: {field: gpu_memory_peak, unit_field: gpu_memory_unit, unit: GB}

genai-perf-csv:
  extends: genai-perf
  contains: '(?ims)^[ "]*Metric[ "]*[,;\t][ "]*avg.*^[ "]*Request Latency'
  reader: genai-perf-csv

aiperf-requests:
  match: [metadata.request_start_ns, metrics]
  warmup: {metadata.benchmark_phase: warmup}
  failed: [{error: true}, {metadata.was_cancelled: true}]
  prompt_tokens: metrics.input_sequence_length.value
  output_tokens: metrics.output_sequence_length.value
  metrics:
    ttft: {field: metrics.time_to_first_token.value, unit_field: metrics.time_to_first_token.unit, unit: ms}
    tpot: {field: metrics.inter_token_latency.value, unit_field: metrics.inter_token_latency.unit, unit: ms}
    itl: {field: metrics.inter_chunk_latency.value, unit_field: metrics.inter_chunk_latency.unit, unit: ms}
    e2e_latency: {field: metrics.request_latency.value, unit_field: metrics.request_latency.unit, unit: ms}
    decode_tok_s: {inverse: tpot}

# Its time_per_output_token_ms includes the first token in new versions, so tpot is inter_token_latency_ms.
# Requests still running at the end are "incomplete", which is no failure.
guidellm:
  match: ["benchmarks[0].metrics.request_latency"]
  reader: guidellm
  separate: true
  labels: [strategy, rate, streams, sweep_point]
  context: {model: [config.backend.model, worker.backend_model]}
  settings: [config, args, requests, scheduler_state, run_stats]
  failures: [metrics.request_totals.errored, request_totals.errored]
  successes: &successful [metrics.request_totals.successful, request_totals.successful]
  prompt_tokens: metrics.prompt_token_count.successful.mean
  output_tokens: metrics.output_token_count.successful.mean
  metrics:
    ttft:
      field: requests.successful[*].time_to_first_token_ms
      summary: ["metrics.time_to_first_token_ms.successful.{stat}",
                "metrics.time_to_first_token_ms.successful.percentiles.{stat}"]
      count: *successful
      unit: ms
    tpot:
      field: requests.successful[*].inter_token_latency_ms
      summary: ["metrics.inter_token_latency_ms.successful.{stat}",
                "metrics.inter_token_latency_ms.successful.percentiles.{stat}"]
      count: *successful
      unit: ms
    e2e_latency:
      field: requests.successful[*].request_latency
      summary: ["metrics.request_latency.successful.{stat}", "metrics.request_latency.successful.percentiles.{stat}"]
      count: *successful
      unit: s
    decode_tok_s: {inverse: tpot}
    output_tok_s: metrics.output_tokens_per_second.successful.mean

