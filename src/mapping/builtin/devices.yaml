# Rows are polls over time, of all GPUs in turn.
nvidia-smi:
  contains: '(?im)^([\w.%\[\]/" ]*[,;\t])*[ "]*(memory\.used|utilization\.gpu)\b'
  reader: live-table
  adaptive: true
  labels: {gpu: [index, pci.bus_id, uuid]}
  context: {device: name}
  metrics:
    peak_gpu_memory: {field: memory.used, unit: MiB}

nccl-tests:
  contains: '# +nThread \d+ nGpus'
  reader: nccl-tests
  labels: [collective, test, size, type, redop, ranks]
  failures: wrong
  metrics:
    bus_bandwidth: busbw_gb_s
    time: time_us

# Chrome's trace format. The reader makes one record for each step and device.
trace:
  reader: trace
  labels: [rank, device]
  context: {model: gpu}
  metrics:
    step_time: step_time_ms
    compute_time: compute_time_ms
    allreduce_wait: allreduce_wait_ms
    allreduce_wait_share: allreduce_wait_share
    collective_wait_share: collective_wait_share
    idle_share: idle_share
    peak_gpu_memory: peak_gpu_memory_bytes

