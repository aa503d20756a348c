import json
import os
import shutil
import subprocess
import unittest

import jsonschema
import yaml
from support import BINARY, ROOT, Case, GitCase, results

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=alert(1)>"


@unittest.skipUnless(shutil.which("chromium"), "needs chromium")
class Pages(GitCase):
    def assert_renders_as_text(self, page):
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update",
                 "--disable-sync", "--disable-quic", "--enable-logging=stderr", f"--user-data-dir={self.folder}/browser", "--dump-dom"]
        done = subprocess.run(["chromium", *flags, *(["--no-sandbox"] if os.geteuid() == 0 else []), page.as_uri()],
                              capture_output=True, text=True, timeout=120, check=True)
        self.assertIn("&lt;script&gt;document.title", done.stdout)
        self.assertIn("<svg", done.stdout)
        self.assertNotRegex(done.stdout, "<script|<img|https?://")
        self.assertNotIn("CONSOLE", done.stderr)

    def test_both_pages_render_without_errors_and_names_stay_text(self):
        for ttft in (100, 101, 99, 150):
            self.commit(inferbudget_yaml="budgets: [{metric: ttft, by: [case], max: 120 ms}]", run_jsonl=results(**{HOSTILE: ttft}))
            self.inferbudget("record", "run.jsonl", cwd=self.work, status=0)
        self.inferbudget("check", "run.jsonl", "--history", "--html", self.folder / "check.html", cwd=self.work, status=1)
        self.inferbudget("history", "--html", self.folder / "trend.html", cwd=self.work, status=0)
        self.assert_renders_as_text(self.folder / "check.html")
        self.assert_renders_as_text(self.folder / "trend.html")


class Documents(Case):
    def test_the_schema_and_the_parser_agree(self):
        schema = jsonschema.Draft7Validator(json.loads((ROOT / "docs/budget.schema.json").read_text()))
        run = self.write("run.json", results(a=1))
        sound = [path.read_text() for path in [*ROOT.glob("budgets/*.yaml"), ROOT / "examples/gate/inferbudget.yaml"]]
        sound.append(self.inferbudget("init", ROOT / "examples/gate/pr", "-o", "-", status=0))
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            blocks = [block.split("```")[0] for block in page.read_text().split("```yaml\n")[1:]]
            sound += [block for block in blocks if block.startswith(("budgets:", "formats:", "trace:"))]
        unsound = ["budget: []", "formats: {a: {records: r}}", "trace: {steps: a}"] + [f"budgets: [{{{budget}}}]" for budget in [
            "metric: ttft", "max: 1 ms", "metric: ttft, max: fast", "metric: ttft, max: 1 ms, stat: avg", "metric: ttft, max: 1 ms, series: 0",
            "metric: ttft, max: 1 ms, severity: high", "metric: ttft, max_regression: -5%", "metric: ttft, max: 1 ms, where: {a: {is: b}}"]]
        for text in sound + unsound:
            self.write("inferbudget.yaml", text)
            parses = subprocess.run([BINARY, "inspect", run], cwd=self.folder, capture_output=True).returncode == 0
            self.assertEqual((parses, schema.is_valid(yaml.safe_load(text))), (text in sound,) * 2, text)

    def test_the_example_catches_its_regression(self):
        done = subprocess.run([ROOT / "examples/run"], env={**os.environ, "REPORTS": str(self.folder)}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("only the tail got worse", (self.folder / "report.md").read_text())
        self.assertEqual((self.folder / "junit.xml").read_text().count("<failure"), 2)
