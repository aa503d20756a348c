"""A temporary folder, the binary, and a git origin to go with them."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ["INFERBUDGET"]
BUDGET = "budgets:\n  - metric: ttft\n    max: 1 s\n    max_regression: 5%\n"

for name in [name for name in os.environ if name.startswith(("GITHUB_", "RUNNER_", "GIT_")) or name.lower().endswith("_proxy")]:
    del os.environ[name]
# Not /dev/null: a program that changes the settings would, as root, replace that device with a file.
SETTINGS = tempfile.TemporaryDirectory()
os.environ.update(GIT_CONFIG_GLOBAL=SETTINGS.name + "/gitconfig", GIT_CONFIG_NOSYSTEM="1", GIT_AUTHOR_NAME="test", GIT_COMMITTER_NAME="test",
                  GIT_AUTHOR_EMAIL="test@example.invalid", GIT_COMMITTER_EMAIL="test@example.invalid")


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def results(**cases):
    return "".join(json.dumps({"case": case, "ttft_ms": ttft}) + "\n" for case, ttft in cases.items())


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def inferbudget(self, *arguments, cwd=None, status=None, **options):
        done = subprocess.run([BINARY, *map(str, arguments)], cwd=cwd or self.folder, capture_output=True, text=True, timeout=200, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr


class GitCase(Case):
    """`origin` is a bare repository that filters as GitHub does; `work` is a developer's clone of it."""

    def setUp(self):
        super().setUp()
        self.origin, self.work = self.folder / "origin.git", self.folder / "work"
        git(self.folder, "init", "--bare", "-b", "main", self.origin)
        git(self.origin, "config", "uploadpack.allowFilter", "true")
        git(self.folder, "clone", self.origin.as_uri(), self.work)
        git(self.work, "checkout", "-B", "main")

    def commit(self, branch="main", **files):
        """Commits and pushes; an underscore in a name is a dot."""
        git(self.work, "checkout", "-B", branch, *([branch] if git(self.work, "branch", "--list", branch) else []))
        for name, text in files.items():
            self.write("work/" + name.replace("_", "."), text)
        git(self.work, "add", "-A")
        git(self.work, "commit", "--allow-empty", "-m", "change")
        git(self.work, "push", "--force", "origin", branch)
        return git(self.work, "rev-parse", "HEAD")

    def checkout(self, commit):
        """At depth 1, as actions/checkout leaves it."""
        clone = Path(tempfile.mkdtemp(dir=self.folder))
        git(clone, "init")
        git(clone, "remote", "add", "origin", self.origin.as_uri())
        git(clone, "fetch", "--depth=1", "origin", commit)
        git(clone, "checkout", commit)
        return clone

    def recorded(self):
        has_history = git(self.origin, "branch", "--list", "inferbudget-history")
        return git(self.origin, "ls-tree", "-r", "--name-only", "inferbudget-history").split() if has_history else []
