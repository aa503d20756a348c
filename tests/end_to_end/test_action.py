import hashlib
import json
import os
import platform
import shutil
import subprocess
import time
from pathlib import Path

from github import READ_TOKEN, WRITE_TOKEN, GitHub, run_action
from support import BINARY, ROOT, GitCase, git, results

BUDGET = "budgets:\n  - metric: ttft\n    by: [case]\n    max: 500 ms\n    max_regression: 5%\n"
LABEL = {"name": "accept-regression"}


class ActionCase(GitCase):
    def setUp(self):
        super().setUp()
        self.github = self.serve()
        self.main = self.commit(inferbudget_yaml=BUDGET, results_jsonl=results(a=100, b=200))

    def serve(self):
        github = GitHub()
        self.addCleanup(github.server_close)
        self.addCleanup(github.shutdown)
        return github

    def step(self, commit, name, event, status, inputs={}, **options):
        inputs = {"artifacts": "results*.jsonl", "binary": BINARY, **inputs}
        done = run_action(self.github, self.checkout(commit), name, event, inputs, sha=commit, **options)
        self.assertEqual(done.status, status, done.log)
        return done

    def push(self, status=0, inputs={}, **files):
        self.main = self.commit(**files) if files else self.main
        return self.step(self.main, "push", {}, status, inputs)

    def open_head(self, **files):
        """Pushes to the pull request, and returns the merge commit that GitHub would test."""
        head = self.github.pull["head"]["sha"] = self.commit("feature", **files)
        self.merge = git(self.work, "commit-tree", "-p", self.main, "-p", head, "-m", "merge", head + "^{tree}")
        git(self.work, "push", "--force", "origin", self.merge + ":refs/pull/7/merge")

    def pull_request(self, status, action="synchronize", inputs={}, label=None, head=None, labels=None, **options):
        # The event's base lags behind the branch, as it can on GitHub.
        pull = {**self.github.pull, "base": {"sha": "0" * 40}, "head": {"sha": head or self.github.pull["head"]["sha"]}}
        pull["labels"] = pull["labels"] if labels is None else labels
        return self.step(self.merge, "pull_request", {"action": action, "pull_request": pull, "label": label}, status, inputs, ref="refs/pull/7/merge", **options)

    def comment_for(self, head, gated):
        run = {"head_sha": head, "head_branch": "feature", "head_repository": {"full_name": "fork/app"}}
        event = self.write("event.json", json.dumps({"workflow_run": run}))
        self.inferbudget("comment", gated.outputs["json"], "--key", "default", status=0, env={
            **os.environ, "GITHUB_EVENT_NAME": "workflow_run", "GITHUB_EVENT_PATH": str(event), "GITHUB_TOKEN": WRITE_TOKEN,
            "GITHUB_API_URL": self.github.url + "/api/v3", "GITHUB_REPOSITORY": "team/app"})
        return self.github.own_comments()


class Story(ActionCase):
    def test_from_no_history_to_a_fixed_regression(self):
        self.open_head(results_jsonl=results(a=100, b=200))
        self.assertIn("To get one", self.pull_request(0, "opened").summary)
        self.assertEqual(self.recorded(), [])
        self.github.comments.clear()

        self.push()
        self.assertIn("1 recorded run", self.push(results_jsonl=results(a=100.5, b=201)).summary)
        self.push(results_jsonl=results(a=99.5, b=199))
        self.assertEqual(len(self.recorded()), 3)

        # Our comment will be on the third page, behind one that imitates it.
        self.github.add_comment("someone", "<!-- inferbudget default -->\nnot ours")
        for _ in range(230):
            self.github.add_comment("someone", "chatter")
        self.open_head(results_jsonl=results(a=130, b=200))
        failed = self.pull_request(1)
        self.assertEqual((failed.outputs["verdict"], failed.outputs["complete"]), ("fail", "true"))
        self.assertRegex(failed.log, r"(?m)^::error file=inferbudget.yaml,line=2,title=ttft median \(case=a\)::")
        self.assertEqual(json.loads(Path(failed.outputs["json"]).read_text())["verdict"], "fail")
        self.assertTrue(all(Path(failed.outputs[report]).stat().st_size for report in ("junit", "markdown", "html")))
        self.assertIn("1 of 2 checks failed", failed.summary)
        [comment] = self.github.own_comments()
        self.assertIn("+30.0%", comment)

        old_head, old_merge = self.github.pull["head"]["sha"], self.merge
        self.open_head(other_txt="a second push")
        self.pull_request(1)
        self.assertEqual(len(self.recorded()), 3)

        self.open_head(results_jsonl=results(a=101, b=200))
        self.pull_request(0)
        [comment] = self.github.own_comments()
        self.assertIn("all 2 checks passed", comment)
        self.assertEqual(self.github.comments[0]["body"], "<!-- inferbudget default -->\nnot ours")

        self.merge = old_merge
        self.assertIn("newer head", self.pull_request(1, head=old_head).log)
        self.assertEqual(self.github.own_comments(), [comment])

    def test_main_is_recorded_when_it_breaks_a_budget_but_a_faulty_run_is_no_baseline(self):
        self.push(1, results_jsonl=results(a=600, b=200))
        self.push(1, results_jsonl=results(a=1, b=1) + '{"case": "a", "error": "oom"}\n')
        self.push(2, results_jsonl='{"cut')
        self.step(self.main, "workflow_dispatch", {}, 2, ref="refs/heads/other")
        self.assertEqual(len(self.recorded()), 2)
        self.open_head(results_jsonl=results(a=400, b=200))
        self.assertRegex(self.pull_request(0).summary, "2 commits before the base.*passed over 1 run with more failed requests")
        self.step(self.commit(results_jsonl=results(a=400, b=200)), "schedule", {}, 0)
        self.assertEqual(len(self.recorded()), 3)

    def test_each_matrix_key_has_its_own_history_and_comment(self):
        self.push(inputs={"key": "h100"})
        self.push(inputs={"key": "cpu / --> $(x)"}, results_jsonl=results(a=300, b=400))
        self.open_head(results_jsonl=results(a=300, b=400))
        for _ in range(2):
            self.pull_request(1, inputs={"key": "h100"})
            self.pull_request(0, inputs={"key": "cpu / --> $(x)"})
        self.assertEqual(["failed" in comment for comment in self.github.own_comments()], [True, False])

    def test_a_fork_loses_only_the_comment_which_a_second_workflow_posts(self):
        self.push()
        self.open_head(results_jsonl=results(a=130, b=200))
        fork = self.pull_request(1, token=READ_TOKEN)
        self.assertIn("::warning::no comment", fork.log)
        self.assertIn("failed", fork.summary)
        self.assertEqual([request for request in self.github.requests if request[0] == "POST"], [("POST", "/api/v3/repos/team/app/issues/7/comments")])

        self.assertEqual(self.comment_for("1" * 40, fork), [])
        self.assertEqual(self.comment_for(self.github.pull["head"]["sha"], fork), ["<!-- inferbudget default -->\n" + fork.summary])

    def test_the_label_accepts_one_head_through_the_merge_queue_and_onto_main(self):
        self.push()
        self.open_head(results_jsonl=results(a=130, renamed=200))
        self.pull_request(2)
        self.github.pull["labels"] = [LABEL]
        self.assertIn("2 accepted", self.pull_request(0, "labeled", label=LABEL).summary)
        self.pull_request(0, "labeled", label={"name": "docs"})

        self.open_head(results_jsonl=results(a=600, b=200))
        self.pull_request(1, "labeled", label=LABEL)  # The absolute limit still holds.
        self.open_head(results_jsonl=results(a=140, b=200))
        self.pull_request(1, "labeled", label={"name": "docs"})
        self.pull_request(1)
        self.assertEqual(self.github.pull["labels"], [])

        queue = {"merge_group": {"base_sha": self.main, "head_sha": self.merge, "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-" + self.main}}
        self.step(self.merge, "merge_group", queue, 1, ref=queue["merge_group"]["head_ref"])
        self.github.pull["labels"] = [LABEL]
        self.pull_request(0, "labeled", label=LABEL)
        self.step(self.merge, "merge_group", queue, 0, ref=queue["merge_group"]["head_ref"])
        self.github.pull["merge_commit_sha"] = self.merge
        self.step(self.merge, "push", {}, 0)

    def test_a_loosened_budget_is_at_the_top(self):
        self.open_head(inferbudget_yaml=BUDGET.replace("500 ms", "5 s"))
        self.pull_request(0)
        self.assertRegex(self.github.own_comments()[0], r"\[!WARNING\]\n.*\n.*max 500 ms → 5 s")

    def test_commands_are_rerun_in_pairs_without_the_token(self):
        self.open_head(results_jsonl=results(a=130, b=200), base_jsonl=results(a=100, b=200))
        copy = 'test -z "$GITHUB_TOKEN" && cp {}.jsonl "$INFERBUDGET_OUT"'.format
        done = self.pull_request(1, inputs={"artifacts": "", "command": copy("results"), "baseline-command": copy("base")})
        self.assertIn("runs against", done.summary)


class Api(ActionCase):
    def setUp(self):
        super().setUp()
        self.open_head()

    def test_rate_limits_are_waited_out_and_a_lost_answer_makes_no_second_comment(self):
        self.github.mishaps = [("GET", 429, {"Retry-After": "1"}, False),
                               ("POST", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 1)}, False),
                               ("POST", 502, {}, True)]
        self.assertIn("updated the comment", self.pull_request(0).log)
        self.assertEqual((len(self.github.own_comments()), self.github.mishaps), (1, []))

    def test_the_token_stays_with_the_api(self):
        elsewhere = self.serve()
        self.github.mishaps = [("GET", 302, {"Location": elsewhere.url + "/api/v3/user"}, False)]
        self.assertIn("another origin", self.pull_request(0).log)
        self.github.next_page_origin = elsewhere.url
        for _ in range(101):
            self.github.add_comment("someone", "chatter")
        self.assertIn("another origin", self.pull_request(0).log)
        self.assertEqual(elsewhere.requests, [])
        self.assertIn("Bad credentials ***", self.pull_request(0, token="ghs_expired").log)

    def test_5000_checks_fit(self):
        self.open_head(results_jsonl=results(**{f"case-{i}": 400 + i % 200 for i in range(5000)}))
        self.pull_request(1)
        self.assertIn("2475 of 5000 checks failed", self.github.own_comments()[0])


class Binary(ActionCase):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        self.write("release/inferbudget/bin/inferbudget", f'#!/bin/sh\nexec "{BINARY}" "$@"\n').chmod(0o755)

    def publish(self, source, damage=b""):
        version = self.inferbudget("--version").split()[1]
        name = f"inferbudget-{version}-linux-{platform.machine()}.tar.gz"
        tarball = subprocess.run(["tar", "-cz", "inferbudget"], cwd=self.folder / "release", capture_output=True, check=True).stdout
        folder = f"/owner/inferbudget/releases/download/v{version}/"
        self.github.files = {folder + name: tarball + damage,
                             folder + "SHA256SUMS": f"{hashlib.sha256(tarball).hexdigest()}  {name}\n{source}  source\n".encode()}

    def test_a_release_of_this_source_is_used_if_its_checksum_holds(self):
        source = subprocess.run([ROOT / ".ci/source-id"], capture_output=True, text=True, check=True).stdout.strip()
        self.publish(source)
        self.assertEqual(self.push(inputs={"binary": ""}).outputs["verdict"], "pass")
        self.publish(source, damage=b"x")
        self.assertIn("does not match its checksum", self.push(2, inputs={"binary": ""}).log)

    def test_other_source_is_built_once_and_cached(self):
        # tests/packages runs the real build.
        root = self.folder / "action"
        shutil.copytree(ROOT, root, ignore=shutil.ignore_patterns("build", "build-*", ".git"))
        self.write("action/.github/action/build-binary", f'#!/bin/sh\necho building\ncp -r "{self.folder}/release/inferbudget" "$1"\n').chmod(0o755)
        self.publish("another source")
        logs = [self.step(self.main, "push", {}, 0, {"binary": ""}, root=root, cache=self.cache).log for _ in range(2)]
        self.assertEqual(["building" in log for log in logs], [True, False])
        shutil.rmtree(self.cache)
        self.assertIn("building", self.step(self.main, "workflow_run", {}, 0, {"binary": "", "install-only": "true"}, root=root, cache=self.cache).log)
