# A change of precision or quantisation, from llama-perplexity --kl-divergence and lm-eval's results.
budgets:
  # How far the token probabilities moved from the unquantised model's. Perplexity alone can improve while they do.
  - metric: output_kl
    from: llama-perplexity
    max: 0.05

  # The share of positions at which both models pick the same token.
  - metric: output_match
    from: llama-perplexity
    min: 90%

  - metric: perplexity
    from: llama-perplexity
    max_regression: 3%

  # A loss fails only beyond the sampling error of the task's questions.
  - metric: accuracy
    max_regression: 1 pp
