import json
import os
import signal
import subprocess
import time
from pathlib import Path

import yaml
from support import BINARY, ROOT, GitCase, git, results

BUDGET = "budgets: [{metric: ttft, max_regression: 5%}]\n"


class History(GitCase):
    def setUp(self):
        super().setUp()
        self.commit(inferbudget_yaml=BUDGET, run_jsonl=results(a=100))

    def record(self, ttft, branch="main", *options):
        commit = self.commit(branch, run_jsonl=results(a=ttft))
        self.inferbudget("record", "run.jsonl", *options, cwd=self.work, status=0)
        return commit

    def check(self, clone, *options):
        self.inferbudget("check", "run.jsonl", "--history", "--json", self.folder / "out.json", *options, cwd=clone)
        return json.loads((self.folder / "out.json").read_text())

    def test_recording_and_checking_leave_the_checkout_as_it_was(self):
        self.write("work/staged.txt", "x")
        git(self.work, "add", "staged.txt")
        state = lambda: {path: path.read_bytes() for path in self.work.rglob("*") if path.is_file()}
        before = state()
        self.inferbudget("record", "run.jsonl", cwd=self.work, status=0)
        self.assertEqual(self.check(self.work)["checks"][0]["baseline"], 100)
        self.assertEqual(state(), before)

    def test_failures_that_the_budget_allows_leave_a_baseline(self):
        self.commit(inferbudget_yaml=BUDGET.replace("}]", "}, {metric: error_rate, max: 50%}]"),
                    run_jsonl=results(a=100, b=100) + '{"error": "timeout", "deadline_s": Infinity}\n')
        self.inferbudget("record", "run.jsonl", cwd=self.work, status=0)
        self.write("work/run.jsonl", results(a=300, b=300))
        self.assertEqual(self.check(self.work)["verdict"], "fail")

    def test_a_wrong_key_a_damaged_record_and_a_rewritten_branch_are_named(self):
        for ttft in (100, 101):
            self.record(ttft, "main", "--key", "h100")
        report = self.check(self.work, "--key", "h10")
        self.assertFalse(report["complete"])
        self.assertIn("the keys that have a history: h100", report["baseline"])

        git(self.folder, "clone", "-b", "inferbudget-history", self.origin, "store")
        self.write("store/" + self.recorded()[0], "{")
        git(self.folder / "store", "commit", "-am", "damage")
        git(self.folder / "store", "push")
        report = self.check(self.work, "--key", "h100")
        self.assertTrue(report["complete"])
        self.assertIn("passed over a record", report["notes"][0])

        git(self.work, "checkout", "--orphan", "new")
        git(self.work, "commit", "-m", "anew")
        git(self.work, "push", "--force", "origin", "new:main")
        self.assertIn("rewritten", self.check(self.work, "--key", "h100")["baseline"])

    def test_twelve_writers_leave_twelve_records(self):
        writers = [subprocess.Popen([BINARY, "record", "run.jsonl"], cwd=self.work, stderr=subprocess.DEVNULL) for _ in range(12)]
        self.assertEqual([writer.wait() for writer in writers], [0] * 12)
        self.assertEqual(len(self.recorded()), 12)

    def test_a_writer_killed_in_its_push_damages_nothing(self):
        self.record(100)
        hook = self.write("origin.git/hooks/pre-receive", f'#!/bin/sh\ntouch "{self.folder}/pushing"\nsleep 60\n')
        hook.chmod(0o755)
        writer = subprocess.Popen([BINARY, "record", "run.jsonl"], cwd=self.work, start_new_session=True, env={**os.environ, "TMPDIR": str(self.folder)})
        while not (self.folder / "pushing").exists() and writer.poll() is None:
            time.sleep(0.01)
        os.killpg(writer.pid, signal.SIGKILL)
        writer.wait()
        hook.unlink()
        self.record(101)
        self.assertEqual(self.check(self.work)["checks"][0]["history"], [100, 101])

    def test_only_the_base_and_its_ancestors_under_the_key_count(self):
        self.record(100)
        self.record(900, "main", "--key", "other")
        self.record(101)
        self.record(150, "feature")
        head = self.record(150, "feature")
        self.record(50, "main")
        for clone in (self.checkout(head), self.work):
            git(clone, "checkout", head)
            report = self.check(clone)
            self.assertEqual((report["verdict"], report["checks"][0]["history"]), ("fail", [100, 101]))
        self.assertEqual(self.check(self.checkout(head), "--base", "main")["checks"][0]["history"], [100, 101, 50])

    def test_without_a_remote_a_branch_is_still_not_its_own_baseline(self):
        self.commit("feature", run_jsonl=results(a=150))
        git(self.work, "remote", "remove", "origin")
        for branch in ("main", "feature"):
            git(self.work, "checkout", branch)
            self.inferbudget("record", "run.jsonl", cwd=self.work, status=0)
        self.assertEqual(self.check(self.work)["checks"][0]["history"], [100])

    def test_a_remote_that_cannot_filter_still_serves(self):
        git(self.origin, "config", "uploadpack.allowFilter", "false")
        self.record(100)
        self.record(101)
        self.assertEqual(self.check(self.checkout(self.commit("feature")))["checks"][0]["history"], [100, 101])

    def test_no_history_is_skipped_and_an_unreachable_one_is_an_error(self):
        report = self.check(self.work)
        self.assertEqual(report["checks"][0]["verdict"], "skipped")
        self.assertIn("inferbudget record", report["baseline"])
        self.assertEqual(self.check(self.work, "--remote", self.folder / "gone.git")["verdict"], "error")
        self.write("origin.git/hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
        self.assertIn("write access", self.inferbudget("record", "run.jsonl", cwd=self.work, status=2))

    def test_the_trend_marks_a_step_with_its_commits(self):
        commits = [self.record(ttft) for ttft in (100, 100.4, 99.7, 100.1, 130, 130.2, 129.8)]
        step = f"in {commits[3][:7]}..{commits[4][:7]}"
        self.assertIn("+29.9% " + step, self.inferbudget("history", "--html", self.folder / "trend.html", cwd=self.work, status=0))
        self.assertIn(step, (self.folder / "trend.html").read_text())

    def test_a_branch_in_the_first_format_still_serves(self):
        commit = git(self.work, "rev-parse", "HEAD")
        snapshot = (ROOT / "tests/fixtures/snapshot-v1.json").read_text()
        clone = self.checkout(commit)
        git(self.work, "switch", "--orphan", "inferbudget-history")
        self.write(f"work/default/{commit[:2]}/{commit}-1798900000000-0123abcd.json", snapshot)
        git(self.work, "add", "default")
        git(self.work, "commit", "-m", "Record")
        git(self.work, "push", "origin", "inferbudget-history")
        (clone / "run.jsonl").write_text(snapshot)
        self.assertEqual({check["change"] for check in self.check(clone)["checks"]}, {0})

    def test_the_gitlab_example_records_and_then_catches_a_regression(self):
        jobs = yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())
        base = git(self.work, "rev-parse", "HEAD")
        variables = {"PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "HISTORY_TOKEN": "token",
                     "CI_SERVER_HOST": "gitlab.invalid", "CI_PROJECT_PATH": "team/project", "GIT_CONFIG_COUNT": "1",
                     "GIT_CONFIG_KEY_0": f"url.{self.origin.as_uri()}.insteadOf", "GIT_CONFIG_VALUE_0": "https://oauth2:token@gitlab.invalid/team/project.git"}

        def run(job, commit):
            clone = self.checkout(commit)
            self.write(clone / "benchmark", '#!/bin/sh\nmkdir "$2" && cp run.jsonl "$2"\n').chmod(0o755)
            done = subprocess.run(["sh", "-ec", "\n".join(jobs[job]["script"])], cwd=clone, env=os.environ | variables, capture_output=True)
            return done.returncode, clone

        self.assertEqual(run("record", base)[0], 0)
        status, clone = run("benchmark", self.commit("change", run_jsonl=results(a=200)))
        self.assertEqual(status, 1)
        self.assertIn("<failure", (clone / jobs["benchmark"]["artifacts"]["reports"]["junit"]).read_text())

    def test_a_branch_of_source_code_takes_no_history(self):
        before = git(self.origin, "rev-parse", "main")
        self.assertIn("holds source code", self.inferbudget("record", "run.jsonl", "--branch", "main", cwd=self.work, status=2))
        self.assertEqual(git(self.origin, "rev-parse", "main"), before)

    def test_a_key_without_history_is_told_the_keys_that_have_one(self):
        self.record(100, "main", "--key", "h100")
        self.assertIn("under the key H100 (the keys that have a history: h100)", self.check(self.work, "--key", "H100")["baseline"])
