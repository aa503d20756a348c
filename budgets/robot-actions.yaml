# A robot policy's actions on fixed observations. Each record has a sample_id and an action.
budgets:
  # The largest difference in any joint, in the action's own unit.
  - metric: output_error
    field: action
    pair_by: [sample_id]
    max: 0.01
    # Small changes can add up from commit to commit. To hold them, keep a good run in the repository:
    # reference: golden/actions.jsonl

  - metric: nonfinite
    max: 0
