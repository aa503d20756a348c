# A row with both a prompt and generation is a blend, which is neither rate.
llama-bench:
  match: [build_commit, n_prompt, n_gen, avg_ts]
  separate: true
  labels: [n_prompt, n_gen, n_depth]
  context:
    {model: model_type, device: gpu_info, backend: backends, params: [model_n_params, params], threads: n_threads,
     n_batch: n_batch, n_ubatch: n_ubatch, ngl: n_gpu_layers, n_cpu_moe: n_cpu_moe, flash_attn: flash_attn,
     type_k: type_k, type_v: type_v, split_mode: split_mode, main_gpu: main_gpu, tensor_split: tensor_split,
     no_kv_offload: no_kv_offload, no_op_offload: no_op_offload, no_host: no_host, mmap: use_mmap,
     embeddings: embeddings, poll: poll, cpu_strict: cpu_strict}
  metrics:
    decode_tok_s: {field: samples_ts, summary: "{stat}_ts", when: {n_prompt: 0}}
    prefill_tok_s: {field: samples_ts, summary: "{stat}_ts", when: {n_gen: 0}}
    tpot: {inverse: decode_tok_s}

llama-bench-markdown:
  extends: llama-bench
  contains: '(?m)^\s*\| *model .*\| *test *\| *t/s *\|'
  reader: llama-bench-markdown

