# Records that no other format claims, and the base of a team's own formats.
# A name matches in any letter case and with any unit: ttft finds ttft_ms, ttft_s and "TTFT (ms)".
plain:
  records: auto
  warmup: [{phase: [warmup, warm-up, warm_up, warm up, cold]}, {is_warmup: true}, {"@.warmup": ["[t]rue", "[y]es"]}]
  # As a glob, "[t]rue" leaves out a count of failures.
  failed:
    - {error: true}
    - {error_message: true}
    - {error_msg: true}
    - {exception: true}
    - {failed: "[t]rue"}
    - {cancelled: "[t]rue"}
    - {timed_out: "[t]rue"}
    - {status: ["fail*", "timeout*", "timed?out*", "abort*", "reject*", "dropped", "refused", "unavailable", "*deadline?exceeded*",
                "*[ _]failed", "*[ _]timeout", "*timed out*", "http [45][0-9][0-9]*", "[45][0-9][0-9] *", &http "[45][0-9][0-9]"]}
    # A robot's task can fail or time out in a sound step, so other fields count only with words that no task earns.
    - {status: &broken ["error*", "*[a-np-z]error*", "*[a-np-z][ _]error*", "exception*", "cancel*", "crash*", "killed*", "oom", "*out?of?memory*"]}
    - {state: *broken}
    - {result: ["error", "error:*", "cancel*ed"]}
    - {finish_reason: ["error", "abort*", "cancel*"]}
    - {status_code: *http}
    - {http_status: *http}
  unsuccessful:
    - {success: false, episode: null, task: null, reward: null}
    - {ok: false}
  failures: [failed, failed_requests, num_failed, errors, error_count, num_errors]
  successes: [completed, completed_requests, num_completed, successful_requests]
  attempts: [num_prompts, num_requests, total_requests, requests_sent, sent]
  totals_in: [summary, totals, stats, metrics, overall]
  prompt_tokens: [prompt_tokens, input_tokens, input_len, prompt_len, usage.prompt_tokens]
  output_tokens: [output_tokens, completion_tokens, generated_tokens, output_len, usage.completion_tokens]
  total_prompt_tokens: total_input_tokens
  total_output_tokens: total_output_tokens
  failure_rate: error_rate
  nonfinite: [{has_nan: true}, {has_inf: true}, {nonfinite: true}, {nan_count: true}, {inf_count: true}, {finite: false}]
  settings: [request_rate, rate, burstiness, timeout, prompt, text, output, response, generated_text]
  outputs: ["choices[*].message.content", "choices[*].text", "response.body.choices[*].message.content", generated_token_ids,
            output_ids, generated_text, output, response, text]
  logprobs: ["choices[0].logprobs.content[*].logprob", "choices[0].logprobs.token_logprobs",
             "meta_info.output_token_logprobs[*][0]", logprobs]
  context:
    {model: [model, model_id], device: [device, gpu], rate: request_rate, concurrency: [concurrency, max_concurrency],
     batch_size: batch_size, prompt_tokens: [prompt_tokens, input_len]}
  metrics:
    ttft: {field: [ttft, time_to_first_token, first_token_latency]}
    tpot: [{field: [tpot, time_per_output_token]}, {inverse: decode_tok_s}]
    itl: {field: [itl, itls, inter_token_latency]}
    decode_tok_s: [{field: [decode_tok_s, decode_throughput, generation_tok_s]}, {inverse: tpot}]
    prefill_tok_s: {field: [prefill_tok_s, prefill_throughput, prompt_tok_s]}
    output_tok_s: {field: [output_tok_s, output_throughput]}
    e2e_latency: {field: [e2e, e2e_latency, e2el, request_latency, latency], stages: "*"}
    control_hz: {field: [control_hz, control_frequency, control_rate]}
    peak_gpu_memory: {field: [peak_gpu_memory, peak_gpu_mem, gpu_memory_peak, max_memory_allocated, peak_vram]}
    allreduce_wait_share: allreduce_wait_share
    allreduce_wait: allreduce_wait
    collective_wait_share: collective_wait_share
    idle_share: idle_share
    step_time: {field: step_time, stages: "*"}
    compute_time: compute_time
    bus_bandwidth: {field: [bus_bandwidth, busbw]}
    accuracy: {field: [accuracy, correct, is_correct]}
    perplexity: {field: [perplexity, ppl]}
    time: {field: [time_ms, elapsed_ms, duration_ms], stages: "*"}
