import contextlib
import gzip
import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

from support import BINARY, BUDGET, Case, results


def emit(ttft, side=""):
    return f'echo {side} >>order; echo "{{\\"ttft_ms\\": {ttft}}}" >"$INFERBUDGET_OUT/run.json"'


class ProcessCase(Case):
    def setUp(self):
        super().setUp()
        self.write("inferbudget.yaml", BUDGET)
        self.write("run.json", results(a=100))

    def report(self):
        return json.loads((self.folder / "out.json").read_text())


class Reruns(ProcessCase):
    def rerun(self, status, command, *options):
        return self.inferbudget("run", "--command", command, "--json", "out.json", *options, status=status)

    def test_pairs_take_turns_and_stop_when_decided(self):
        said = self.rerun(1, emit(120, "c"), "--baseline-command", emit(100, "b"), "--keep", "kept")
        self.assertEqual((self.folder / "order").read_text().split(), list("bccbbccb"))
        self.assertIn("pair 3 of at most 10, 1 of 1 check open: ttft median 120 ms (+20.0%), open", said)
        self.assertTrue((self.folder / "kept/candidate-03/run.json").exists())
        self.assertIn("exists already", self.rerun(2, emit(100), "--keep", "kept"))

    def test_against_a_baseline_it_ends_as_soon_as_the_matter_is_settled(self):
        baselines = [self.write(f"main/{run}.json", json.dumps({"ttft_ms": 100 + run / 10})) for run in range(5)]
        for ttft, status, runs in [(101, 0, 1), (120, 1, 3), (5000, 1, 1)]:
            self.write("order", "")
            self.rerun(status, emit(ttft), "--baseline", *baselines)
            self.assertEqual(len((self.folder / "order").read_text().splitlines()), runs)

    def test_noise_runs_to_the_limit_and_stays_inconclusive(self):
        self.rerun(0, emit("$((80 + $(wc -l <order) * 37 % 70))"), "--baseline-command", emit(100), "--max-runs", "6")
        [check] = self.report()["checks"]
        self.assertEqual((check["verdict"], check["runs"]), ("inconclusive", 6))

    def test_without_a_baseline_command_the_candidate_is_rerun_against_the_baseline(self):
        self.rerun(1, emit(120), "--baseline", "run.json")
        self.assertEqual(self.report()["checks"][0]["runs"], 3)

    def test_a_command_that_fails_leaves_nothing_or_hangs_is_an_error(self):
        self.assertIn("exited with 3", self.rerun(2, emit(100) + "; exit 3"))
        self.assertIn("left nothing", self.rerun(2, "true"))
        self.assertIn("time limit", self.rerun(2, "sleep 600", "--timeout", "0.2"))

    def test_ctrl_c_leaves_no_child_and_still_a_report(self):
        command = "sleep 600 & echo $! >a; setsid sleep 600 & echo $! >b; trap '' TERM; echo $$ >c; cat a b c >pids.part; mv pids.part pids; sleep 600"
        gate = subprocess.Popen([BINARY, "run", "--command", command, "--json", "out.json"], cwd=self.folder, stdout=subprocess.DEVNULL)
        while not (self.folder / "pids").exists() and gate.poll() is None:
            time.sleep(0.01)
        gate.send_signal(signal.SIGINT)
        self.assertEqual(gate.wait(), 2)
        self.assertEqual([Path("/proc", pid).exists() for pid in (self.folder / "pids").read_text().split()], [False] * 3)
        self.assertIn("interrupted", self.report()["checks"][0]["reason"])


class Streams(ProcessCase):
    def test_standard_input_may_be_compressed_and_a_report_may_be_printed(self):
        zstd = subprocess.run(["zstd", "-c"], input=results(a=7).encode(), capture_output=True, check=True).stdout
        for data in (results(a=7).encode(), gzip.compress(results(a=7).encode()), zstd):
            done = subprocess.run([BINARY, "check", "-", "--json", "-"], input=data, cwd=self.folder, capture_output=True)
            self.assertEqual(json.loads(done.stdout)["checks"][0]["value"], 7)

    def test_a_terminal_gets_colour_and_a_progress_bar(self):
        def on_terminal(**environment):
            ours, theirs = pty.openpty()
            gate = subprocess.Popen([BINARY, "check", "-"], cwd=self.folder, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs,
                                    env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment})
            gate.stdin.write(results(a=7).encode() * 10_000)  # More than a pipe holds, so the reading has begun.
            time.sleep(0.4)
            gate.communicate()
            os.close(theirs)
            said = b""
            with contextlib.suppress(OSError):  # A terminal hands its text over in parts, and ends with an error.
                while part := os.read(ours, 65536):
                    said += part
            os.close(ours)
            return said

        said = on_terminal()
        self.assertIn(b"\x1b[32m", said)
        self.assertIn(b"reading", said)
        self.assertNotIn(b"\x1b[32m", on_terminal(NO_COLOR="1"))

    def test_a_report_that_cannot_be_written_is_an_error_and_the_others_are_written(self):
        for path, words in (("/dev/full", "No space"), ("run.json/x.xml", "cannot be written"), (".", "cannot be written"), ("run.json", "is an input")):
            self.assertIn(words, self.inferbudget("check", "run.json", "--junit", path, "--json", "out.json", status=2))
            self.assertEqual(len(self.report()["checks"]), 1)
            (self.folder / "out.json").unlink()

    def test_a_closed_pipe_is_an_error(self):
        ours, theirs = os.pipe()
        os.close(ours)
        done = subprocess.run([BINARY, "check", "run.json"], cwd=self.folder, stdout=theirs, stderr=subprocess.PIPE, text=True)
        os.close(theirs)
        self.assertEqual((done.returncode, done.stderr), (2, "error: standard output cannot be written\n"))

    def test_a_symlink_loop_is_an_error(self):
        self.write("results/run.json", results(a=1))
        (self.folder / "results/again").symlink_to(".")
        (self.folder / "loop").symlink_to("loop")
        self.assertIn("leads back", self.inferbudget("check", "results", status=2))
        self.assertIn("symbolic links", self.inferbudget("check", "loop", status=2))
        self.assertIn("symbolic links", self.inferbudget("check", "run.json", "--json", "loop", status=2))
