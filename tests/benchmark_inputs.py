"""The benchmark's synthetic, seeded inputs. Each maker takes a path and a size in bytes."""
import json
import os
import random
import subprocess

RANDOM = random.Random()
NUMPY = f"python3 {os.path.dirname(os.path.abspath(__file__))}/benchmark_tensors.py"


def request():
    return {"id": f"req-{RANDOM.getrandbits(40):010x}", "case": f"len-{RANDOM.randrange(8)}", "prompt_tokens": RANDOM.randrange(4000),
            "ttft_ms": round(RANDOM.lognormvariate(4, 0.4), 4), "decode_tok_s": RANDOM.gauss(90, 5), "e2e_ms": round(RANDOM.gauss(900, 50), 3), "error": None}


def wide():
    return {"meta": {"host": "node-1", "tags": ["a", "b"]}, "timing": {"first": {"ms": RANDOM.gauss(50, 3)}},
            "spans": [{"name": "op", "ms": round(RANDOM.random(), 3)} for _ in range(RANDOM.randrange(4))],
            **{f"counter_{i}": round(RANDOM.random() * 1000, RANDOM.randrange(4)) for i in range(100)}}


def ragged():
    """Keys come and go, and a few requests fail."""
    record = {key: value for key, value in request().items() if key == "ttft_ms" or (value is not None and RANDOM.random() < 0.8)}
    return {**record, "ttft_ms": None, "error": "timed out"} if RANDOM.random() < 0.02 else record


def chat():
    words = lambda: " ".join(RANDOM.choices(["the", "model", '"says"', "naïve", "line\n", "tokens,"], k=RANDOM.randrange(300)))
    return {"prompt": words(), **request(), "response": words()}


def gaps():
    return [round(RANDOM.gauss(18, 1), 6) for _ in range(RANDOM.randrange(20, 200))]


def google_repetition():
    name = f"BM_matmul/{RANDOM.randrange(200)}"
    return {"name": name, "run_name": name, "run_type": "iteration", "repetitions": 9, "threads": 1, "iterations": RANDOM.randrange(10**6),
            "real_time": RANDOM.gauss(900, 9), "cpu_time": RANDOM.gauss(890, 9), "time_unit": "ns"}


def guidellm_benchmark(index):
    done = [{"request_id": f"{RANDOM.getrandbits(64):x}", "prompt": "word " * 100, "output": "word " * 50, "time_to_first_token_ms": RANDOM.gauss(40, 3),
             "inter_token_latency_ms": RANDOM.gauss(9, 1), "request_latency": RANDOM.gauss(2, 0.1)} for _ in range(10_000)]
    return {"config": {"strategy": {"type_": "constant", "rate": index}}, "requests": {"successful": done},
            "metrics": {"request_totals": {"successful": len(done), "errored": 0}, "request_latency": {"successful": {"mean": 2}}}}


def step_events(step, kernels=400):
    """Each time starts with a mark for its leading digits, so that one block of text serves for many steps."""
    start = step * 100_000
    yield {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1", "pid": 9, "tid": 9, "ts": f"@{start:07d}@", "dur": 100_000}
    for i in range(kernels):
        name = "ncclDevKernel_AllReduce_Sum_bf16" if i % 50 == 49 else f"void cutlass::Kernel{i % 97}<" + "cutlass::gemm::Shape<128, 64, 32>, " * 9 + "float>(Params)"
        when = {"ts": f"@{start + i * 240:07d}.125@", "dur": round(RANDOM.uniform(20, 230), 3)}
        yield {"ph": "X", "cat": "cpu_op", "name": f"aten::op{i % 31}", "pid": 9, "tid": 9, **when, "args": {"External id": i, "Input Dims": [[8, 4096], []]}}
        yield {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, **when, "args": {"stream": 7, "correlation": i, "grid": [128, 1, 1]}}


def repeat(path, size, block, head="", tail=""):
    block = block.encode()
    with path.open("wb") as out:
        out.write(head.encode())
        out.writelines(block for _ in range(max(1, size // len(block))))
        out.write(tail.encode())


def lines(make, count=5000):
    return "".join(json.dumps(make()) + "\n" for _ in range(count))


def json_lines(make, count=5000):
    return lambda path, size: repeat(path, size, lines(make, count))


def text_lines(make, head="", tail=""):
    return lambda path, size: repeat(path, size, "".join(make() for _ in range(20_000)), head, tail)


def listing(head, make, tail, indent=None):
    """One document around a long list."""
    def write(path, size):
        block = ",\n".join(json.dumps(make(), indent=indent) for _ in range(5000))
        repeat(path, size, ",\n" + block, head + block, tail)
    return write


def sweep(head, make):
    """One document around a few very large elements, each with its own number."""
    def write(path, size):
        element = json.dumps(make(987654321))
        path.write_text(head + ", ".join(element.replace("987654321", str(i), 1) for i in range(min(size, 200_000_000) // len(element) + 1)) + "]}")
    return write


def make_edges(path, size):
    """Begin and end events, as Horovod and viztracer write them."""
    event = lambda phase, i: json.dumps({"ph": phase, "name": f"op{i % 40}", "pid": 1, "tid": i % 4, "ts": f"@{i * 20 + (phase == 'E') * RANDOM.randrange(1, 19):07d}@"})
    block = ",\n".join(event(phase, i) for i in range(20_000) for phase in "BE").replace('@"', "").encode()
    path.write_bytes(b"[" + b",\n".join(block.replace(b'"@', b"%d" % (1000 + i)) for i in range(max(1, size // len(block)))) + b"]")


def make_trace(path, size, steps=5, rank=0, kernels=400):
    block = ",\n".join(json.dumps(event, indent=2) for step in range(steps) for event in step_events(step, kernels)).replace('@"', "").encode()
    with path.open("wb") as out:
        out.write(b'{"distributedInfo": {"rank": %d}, "traceEvents": [\n' % rank)
        out.writelines((b",\n" if i else b"") + block.replace(b'"@', b"%d" % (1000 + i)) for i in range(max(1, size // len(block))))
        out.write(b"\n]}\n")


def make_vllm(path, size):
    count = size // 11_500
    gaps = [json.dumps([RANDOM.gauss(0.011, 0.001) for _ in range(499)]) for _ in range(100)]
    head = {"model_id": "m", "num_prompts": count, "completed": count, "duration": 1, "output_throughput": 1, "output_lens": [500] * count,
            "ttfts": [RANDOM.random() for _ in range(count)], "generated_texts": ["word " * 100] * count, "errors": [""] * count}
    path.write_text(json.dumps(head)[:-1] + ', "itls": [' + ", ".join(gaps[i % 100] for i in range(count)) + "]}")


def make_ranks(path, _size):
    path.mkdir()
    make_trace(path / "0.json", 0, steps=2)
    text = (path / "0.json").read_text()
    for rank in range(1, 512):
        (path / f"{rank}.json").write_text(text.replace('"rank": 0', f'"rank": {rank}'))


def make_sweep(path, size):
    path.mkdir()
    text = lines(request, 2500)
    for point in range(size // len(text)):
        (path / f"{point}.json").write_text(text)


def make_prompt_table(path, size):
    row = lambda: ",".join(str(value or "") for value in request().values()) + ',"' + 'Say ""hi""\nand go, ' * RANDOM.randrange(1, 9) + '"\r\n'
    repeat(path, size, "".join(row() for _ in range(5000)), ",".join(request()) + ",prompt\r\n")


def make_history(path, _size):
    """A remote with 5,000 recorded commits, and a depth-1 clone of it."""
    remote = path.with_name("remote.git")
    git = lambda *arguments, **options: subprocess.run(["git", *arguments], check=True, capture_output=True, **options).stdout
    git("init", "--bare", "-b", "main", remote)
    git("-C", remote, "config", "uploadpack.allowFilter", "true")
    commit = lambda branch, i: f"commit refs/heads/{branch}\ncommitter a <a@example.invalid> {1_700_000_000 + i} +0000\ndata 0\n"
    git("-C", remote, "fast-import", input="".join(commit("main", i) for i in range(5000)).encode())
    snapshots = [subprocess.run([os.environ["INFERBUDGET"], "snapshot", "-", "-o", "-"], input=lines(request, 100).encode(), capture_output=True, check=True).stdout for _ in range(50)]
    records = b""
    for i, name in enumerate(git("-C", remote, "rev-list", "--reverse", "main").decode().split()):
        text = RANDOM.choice(snapshots).replace(b'"records":100', b'"records":%d' % i)
        records += f"{commit('inferbudget-history', i)}M 100644 inline default/{name[:2]}/{name}-{(1_700_000_000 + i) * 1000}-0.json\ndata {len(text)}\n".encode() + text
    git("-C", remote, "fast-import", input=records)
    git("-C", remote, "gc")
    git("clone", "--depth=1", remote.as_uri(), path)


def make_table(path, size):
    cells = lambda values: ",".join(str("" if value is None else value) for value in values) + "\n"
    repeat(path, size, "".join(cells(request().values()) for _ in range(5000)), cells(request()))


def compressed(source):
    return lambda path, size: subprocess.run(["gzip", "-1c", need(path.with_name(source), size)], stdout=path.open("wb"), check=True)


def checkpoint(dtype, times, nudge=0):
    return lambda path, size: subprocess.run([*NUMPY.split(), "make", path, dtype, str(times * size), str(nudge)], check=True)


def log_line():
    return "2027-01-02 10:00:00,123 INFO engine.py:311 " + ("request {id} done: ttft={ttft_ms} ms, e2e={e2e_ms} ms\n".format(**request()) if RANDOM.random() < 0.3 else "scheduler tick, 12 running, 0 waiting, cache 31% used\n")


def nccl_row():
    size = 2 ** RANDOM.randrange(3, 30)
    return f"{size:12} {size // 4:13}     float     sum      -1" + "".join(f" {RANDOM.uniform(10, 900):8.2f} {RANDOM.uniform(1, 200):7.2f} {RANDOM.uniform(1, 400):7.2f}      0" for _ in "ab") + "\n"


def nccl_test():
    """As mpirun prints one test on 16 ranks."""
    tag = lambda rank=0: f"[1,{rank}]<stdout>:"
    head = [f"# Collective test starting: {RANDOM.choice(['all_reduce', 'all_gather', 'alltoall'])}_perf", "# nThread 1 nGpus 1 minBytes 8 maxBytes 536870912", "#",
            *(f"#  Rank {rank:2} Group  0 Pid {4000 + rank} on node-{rank // 8} device  {rank % 8} [0x53] NVIDIA H100 80GB HBM3" for rank in range(16)),
            "#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong"]
    return ("".join(f"{tag()}{line}\n" for line in head)
            + "".join(tag() + nccl_row().replace("      -1", "      -1" + tag()) for _ in range(27)) + f"{tag()}# Out of bounds values : 0 OK\n")


INPUTS = {
    "small.jsonl": lambda path, _size: path.write_text(lines(request, 100)),
    "requests.jsonl": json_lines(request),
    "requests.jsonl.gz": compressed("requests.jsonl"),
    "wide.jsonl": json_lines(wide, 1000),
    "ragged.jsonl": json_lines(ragged),
    "chats.jsonl": json_lines(chat),
    "nan.jsonl": json_lines(lambda: {**request(), "logit_max": float("nan")}),
    "tokens.jsonl": json_lines(lambda: {**request(), "itl_ms": gaps()}),
    "document.json": listing('{"model": "m", "results": [\n', request, '], "host": "h"}', indent=2),
    "google.json": listing('{"context": {"num_cpus": 2}, "benchmarks": [\n', google_repetition, "]}", indent=2),
    "guidellm.json": sweep('{"benchmarks": [', guidellm_benchmark),
    "nccl-sweep.log": lambda path, size: repeat(path, size, "".join(nccl_test() for _ in range(10))),
    "lists.json": lambda path, _size: path.write_text(json.dumps({f"case{i}": [request() for _ in range(20)] for i in range(4000)})),
    "blank.jsonl": lambda path, size: repeat(path, size, "\n" * 10**6, lines(request, 10), lines(request, 10)),
    "blank.jsonl.gz": compressed("blank.jsonl"),
    "bf16.safetensors": checkpoint("BF16", 8), "f16.safetensors": checkpoint("F16", 8), "f32.safetensors": checkpoint("F32", 8),
    "before.safetensors": checkpoint("F32", 2), "after.safetensors": checkpoint("F32", 2, 1e-7),
    "edges.json": make_edges,
    "series.jsonl": json_lines(lambda: {**request(), "case": f"case-{RANDOM.randrange(10_000)}"}, 200_000),
    "requests.csv": make_table,
    "server.log": text_lines(log_line),
    "kineto.json": make_trace, "kineto.json.gz": compressed("kineto.json"),
    "vllm.json": lambda path, size: make_vllm(path, min(size, 200_000_000)),
    "prompts.csv": make_prompt_table,
    "sweep": make_sweep, "ranks": make_ranks, "clone": make_history,
}


def need(path, size):
    if not path.exists():
        RANDOM.seed(path.name)
        INPUTS[path.name](path, size)
    return path
