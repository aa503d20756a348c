budgets:
  - name: Time to first token
    metric: ttft
    by: [prompt_tokens]
    max: 25 ms
    max_regression: 5%

  - name: Decode rate
    metric: decode_tok_s
    min: 300 tok/s
    max_regression: 5%

  - name: Slowest tenth of control steps
    metric: control_hz
    stat: p10
    min: 20 Hz
    max_regression: 5%

  - name: NaN or infinity
    metric: nonfinite
    from: [requests.jsonl, "run-*.jsonl"]
    max: 0

  - name: Allreduce wait
    metric: allreduce_wait_share
    series: 2
    max: 10%

  - name: Peak GPU memory
    metric: peak_gpu_memory
    max: 15 GiB

  - name: Actions
    metric: output_error
    field: action
    pair_by: [sample_id]
    reference: golden/actions.jsonl
    max: 0.01
