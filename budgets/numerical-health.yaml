# Numerical health, from per-request records, a tensor report or an event trace.
budgets:
  # No NaN or infinity in any field, warm-up included. The report names the first place.
  - metric: nonfinite
    max: 0

  # No failed request, step or check.
  - metric: errors
    max: 0

  # Any numeric field can have a budget. Logits near the top of float16 (65504) are about to overflow.
  - metric: logit_max
    stat: max
    max: 10000
