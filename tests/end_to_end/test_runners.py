"""The action on runners as GPU teams have them, and against attempts to talk it into a pass."""

import os
import shutil
import unittest
from pathlib import Path

from github import READ_TOKEN, run_action
from support import BINARY, git, results
from test_action import BUDGET, LABEL, ActionCase

INPUTS = {"artifacts": "results.jsonl", "binary": BINARY}


class Checkouts(ActionCase):
    def push_in(self, workspace, status, **inputs):
        done = run_action(self.github, workspace, "push", {}, {**INPUTS, **inputs}, sha=self.main)
        self.assertEqual(done.status, status, done.log)
        return done.log

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder away")
    def test_a_workspace_of_another_owner(self):
        workspace = self.checkout(self.main)
        for path in [workspace, *workspace.rglob("*")]:
            os.chown(path, 1001, 1001)
        self.push_in(workspace, 0)
        self.assertEqual(len(self.recorded()), 1)

    def test_a_checkout_under_a_path(self):
        (self.folder / "space").mkdir()
        shutil.move(self.checkout(self.main), self.folder / "space/app")
        self.push_in(self.folder / "space", 0, **{"working-directory": "app"})
        self.assertEqual(len(self.recorded()), 1)

    def test_no_git_folder_and_a_ruleset_are_named(self):
        workspace = self.checkout(self.main)
        self.write("origin.git/hooks/pre-receive", "#!/bin/sh\necho 'error: GH013: Repository rule violations found'\nexit 1\n").chmod(0o755)
        log = self.push_in(workspace, 2)
        self.assertIn("a ruleset or branch protection covers inferbudget-history", log)
        self.assertNotIn("contents: write", log)
        shutil.rmtree(workspace / ".git")
        self.assertIn("install git before that step", self.push_in(workspace, 2))


class Decisions(ActionCase):
    def setUp(self):
        super().setUp()
        self.push()
        self.open_head(results_jsonl=results(a=130, b=200))
        self.head = self.github.pull["head"]["sha"]

    def accept(self, **options):
        self.github.pull["labels"] = [LABEL]
        return self.pull_request(0, "labeled", label=LABEL, **options)

    def test_the_default_branch_is_not_judged_in_place_of_a_pull_request(self):
        event = {"action": "opened", "pull_request": {**self.github.pull, "base": {"sha": self.main}}}
        self.assertIn("measured other code", self.step(self.main, "pull_request_target", event, 2).log)
        self.step(self.head, "pull_request_target", event, 1)
        self.step(self.main, "issue_comment", {"issue": {"pull_request": {}}}, 2)

    def test_an_older_run_and_an_unreadable_label_leave_an_acceptance(self):
        self.accept()
        self.assertIn("1 accepted", self.pull_request(0, labels=[]).summary)
        self.github.mishaps = [("GET", 502, {}, False)] * 6
        self.assertIn("could not be read", self.pull_request(2).summary)
        self.assertEqual(self.github.pull["labels"], [LABEL])
        self.pull_request(0)
        self.github.pull["labels"] = []
        self.pull_request(1, "labeled", label=LABEL, labels=[LABEL])

    def test_a_fork_is_accepted_only_by_a_label_given_to_its_head(self):
        def run_of(head, time):
            self.github.runs.append({"head_sha": head, "created_at": f"2027-01-01T{time}:00Z", "head_repository": {"full_name": "fork/app"}})

        gated = self.accept(token=READ_TOKEN)
        self.github.pull["labels"] = []
        self.assertRegex(self.comment_for(self.head, gated)[0], r"-->\n### ❌")

        self.github.events = [{"event": "labeled", "label": LABEL, "created_at": "2027-01-01T11:00:00Z"}]
        self.github.pull["labels"] = [LABEL]
        run_of("1" * 40, "10:00")
        run_of(self.head, "12:00")
        self.assertNotIn("<!-- accepted", self.comment_for(self.head, gated)[0])
        self.assertEqual(self.github.pull["labels"], [])

        self.github.events.append({"event": "labeled", "label": LABEL, "created_at": "2027-01-01T13:00:00Z"})
        self.github.pull["labels"] = [LABEL]
        self.assertIn(f"<!-- accepted {self.head} -->", self.comment_for(self.head, gated)[0])

    def test_a_queue_entry_behind_an_accepted_one(self):
        behind = git(self.work, "commit-tree", "-p", self.merge, "-m", "entry", self.merge + "^{tree}")
        ref = "refs/heads/gh-readonly-queue/main/pr-{}-{}".format
        git(self.work, "push", "origin", f"{self.merge}:{ref(7, self.main)}", f"{behind}:{ref(8, self.merge)}")
        event = {"merge_group": {"base_sha": self.merge, "head_sha": behind, "head_ref": ref(8, self.merge)}}
        self.step(behind, "merge_group", event, 1)
        self.accept()
        self.assertIn("pull request 7, which was accepted", self.step(behind, "merge_group", event, 0).summary)

    def test_a_budget_under_another_name_is_still_compared(self):
        self.open_head(loose_yaml=BUDGET.replace("500 ms", "5 s"))
        self.assertIn("max 500 ms → 5 s", self.pull_request(1, inputs={"budget": "loose.yaml"}).summary)
        Path(self.work, "inferbudget.yaml").unlink()
        self.open_head()
        self.assertIn("max 500 ms → 5 s", self.pull_request(0, inputs={"budget": "loose.yaml", "key": "new"}).summary)
