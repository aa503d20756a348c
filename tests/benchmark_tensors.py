"""Tensor files for the benchmark, and NumPy's way to do each job: benchmark_tensors.py make|scan|compare ARGUMENTS."""
import sys

import ml_dtypes
import numpy
from safetensors import safe_open
from safetensors.numpy import save_file

job, *paths = sys.argv[1:]
if job == "make":
    path, name, size, nudge = paths
    dtype = numpy.dtype({"F32": numpy.float32, "F16": numpy.float16, "BF16": ml_dtypes.bfloat16}[name])
    block = (numpy.random.default_rng(1).standard_normal((4096, 4096), numpy.float32) * (1 + float(nudge))).astype(dtype)
    save_file({f"layers.{i}.weight": block for i in range(max(1, int(size) // block.nbytes))}, path)
else:
    files = [safe_open(path, "numpy") for path in paths]
    holds = numpy.allclose if job == "compare" else lambda tensor: numpy.isfinite(tensor).all()
    sys.exit(not all(holds(*(file.get_tensor(key) for file in files)) for key in files[0].keys()))
