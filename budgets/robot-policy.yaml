# A robot policy, from one record for each control step. Warm-up steps stay out of the timings.
budgets:
  # The loop has to hold its rate in the slow steps, not just on average.
  - metric: control_hz
    stat: p5
    min: 3 Hz
    min_samples: 100

  - metric: control_hz
    max_regression: 5%

  # One missed deadline is a jerk of the arm.
  - metric: e2e_latency
    stat: max
    max: 500 ms

  - metric: ttft
    max_regression: 5%

  # What fits on the robot's own GPU. Memory is steady, so the tolerance can be tight.
  - metric: peak_gpu_memory
    max: 15 GiB
    max_regression: 64 MiB

  # A NaN in an action goes to the motors.
  - metric: nonfinite
    max: 0
