# What a model answers, and what it is made of.

# The reader makes one record for each task, measure and filter.
lm-eval:
  match: [results, versions]
  reader: lm-eval
  separate: true
  labels: [task, measure, filter]
  context: {model: $.model_name, version: version, shots: shots}
  metrics:
    accuracy: {summary: "accuracy_{stat}", count: questions, unit: ratio}
    perplexity: {summary: "perplexity_{stat}"}

lm-eval-samples:
  match: [doc_id, filtered_resps]
  labels: [filter]
  settings: [doc, target, arguments, resps, filtered_resps]
  outputs: filtered_resps
  pair_by: doc_id
  metrics:
    accuracy: {field: [exact_match, acc, acc_norm, pass@1, prompt_level_strict_acc]}

llama-perplexity:
  contains: 'calculating perplexity over|kl_divergence: computing over|Final estimate: PPL|= Perplexity statistics ='
  reader: llama-perplexity
  separate: true
  labels: [n_ctx, chunks]
  metrics:
    perplexity: {summary: "ppl_{stat}"}
    output_kl: {summary: "kld_{stat}"}
    output_match: {summary: "top_{stat}", unit: "%"}

# safetensors, npy, npz and GGUF. The reader makes one record for each tensor.
tensors:
  title: name
  nonfinite: {finite: false}
