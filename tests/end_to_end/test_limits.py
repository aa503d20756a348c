import resource
import signal
import subprocess
import time

from support import BINARY, Case, results

GIB = 2**30


def limited(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.write("inferbudget.yaml", "budgets: [{metric: ttft, by: [case], max: 1 s}]")

    def refusal(self, producer, memory=2 * GIB):
        with subprocess.Popen(producer, shell=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as source:
            return self.inferbudget("check", "-", "--threads", "2", stdin=source.stdout, preexec_fn=limited(resource.RLIMIT_AS, memory), status=2)

    def test_an_endless_record(self):
        self.assertIn("larger than the limit of 512 MiB", self.refusal("""printf '{"ttft_ms": 1}\n{"a": "'; tr '\\0' x </dev/zero"""))

    def test_endless_nesting(self):
        self.assertIn("nested more than 256", self.refusal("""printf '{"a": '; tr '\\0' '[' </dev/zero"""))

    def test_endless_series(self):
        self.assertIn("more than 200000 series", self.refusal("""awk 'BEGIN { for (i = 0; ; ++i) printf "{\\"case\\": %d, \\"ttft_ms\\": 1}\\n", i }'"""))

    def test_a_compression_bomb(self):
        record = '{"note": "%s"}' % ("x" * 900)
        self.assertIn("more than 1000 times its size", self.refusal(f"yes '{record}' | zstd -1"))

    def test_too_little_memory(self):
        self.assertIn("not enough memory", self.refusal("echo case,ttft_ms; yes a,1", memory=GIB // 2))

    def test_a_write_that_fails_or_is_killed_leaves_the_old_report(self):
        self.write("run.json", results(**{f"case-{i}": 1 for i in range(20_000)}))
        report = self.write("out/report.html", "old")
        self.assertIn("too large", self.inferbudget("check", "run.json", "--html", report, preexec_fn=limited(resource.RLIMIT_FSIZE, 4096), status=2))
        self.assertEqual([path.read_text() for path in report.parent.iterdir()], ["old"])

        gate = subprocess.Popen([BINARY, "check", "run.json", "--html", report], cwd=self.folder, stdout=subprocess.DEVNULL)
        while len(list(report.parent.iterdir())) == 1 and gate.poll() is None:
            time.sleep(0)
        gate.send_signal(signal.SIGKILL)
        gate.wait()
        self.assertTrue(report.read_text() == "old" or report.read_text().endswith("</html>\n"))
