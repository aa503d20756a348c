# Communication in a multi-GPU job, from one profiler trace for each rank (PyTorch/Kineto or Ascend).
budgets:
  # The share of a typical step in which the device only waits for an allreduce.
  - metric: allreduce_wait_share
    max: 10%
    max_regression: 2 pp
    series: 2 # your number of ranks: a trace that is missing is then an error

  # One stall, such as a barrier at start-up, does not move the median. It shows here.
  - metric: allreduce_wait
    stat: max
    max: 100 ms
    severity: warn

  - metric: step_time
    max_regression: 5%

  # Time with nothing on the device: the host is too slow.
  - metric: idle_share
    max: 30%
    max_regression: 5 pp

# For the fabric itself, from nccl-tests:
#  - metric: bus_bandwidth
#    where: {size: 1073741824}
#    min: 200 GB/s

# vLLM marks its steps with a span of its own:
# trace:
#   step: "execute_*"
