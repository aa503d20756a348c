"""The action under act, against a private repository on Gitea. Both come from conda-forge, and stay on loopback."""

import json
import os
import pwd
import shutil
import socket
import subprocess
import time
from urllib.request import Request, urlopen

from support import BINARY, BUDGET, ROOT, Case, git, results

SETTINGS = """
RUN_USER = {user}
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""
# The first step stores the credentials as actions/checkout does, and with PERSIST=false removes them again.
WORKFLOW = """
on: [push, pull_request]
jobs:
  benchmark:
    runs-on: ubuntu-latest
    steps:
      - run: |
          git init -q . && git remote add origin "$GITHUB_SERVER_URL/team/app.git"
          header="http.$GITHUB_SERVER_URL/.extraheader"
          git config "$header" "AUTHORIZATION: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)"
          git fetch -q --depth=1 origin "$COMMIT" && git checkout -q FETCH_HEAD
          [ "$PERSIST" = true ] || git config --unset "$header"
          cp -r "$ACTION" action
        env:
          TOKEN: ${{ github.token }}
      - uses: ./action
        with:
          command: test -z "$GITHUB_TOKEN$GIT_CONFIG_COUNT" && cp results.jsonl "$INFERBUDGET_OUT"
          binary: ${{ env.BINARY }}
"""


class Forge(Case):
    def setUp(self):
        super().setUp()
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.environment = {**os.environ, "HOME": str(self.folder), "GIT_CONFIG_GLOBAL": str(self.folder / ".gitconfig"),
                            "ACT_DISABLE_VERSION_CHECK": "1"}
        gitea = ["gitea", "--config", self.write("gitea/app.ini", SETTINGS.format(user=pwd.getpwuid(os.geteuid()).pw_name, folder=self.folder / "gitea", port=port))]
        self.tool(*gitea, "migrate")
        self.tool(*gitea, *"admin user create --username team --email team@example.invalid --random-password --must-change-password=false".split())
        self.token = self.tool(*gitea, *"admin user generate-access-token --username team --scopes all --raw".split()).split()[-1]
        server = subprocess.Popen([*gitea, "web"], env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        for _ in range(300):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        self.api("user/repos", {"name": "app", "private": True, "default_branch": "main"})
        self.work = self.write("work/inferbudget.yaml", BUDGET).parent
        git(self.work, "init", "-b", "main")
        git(self.work, "remote", "add", "origin", self.url.replace("//", f"//team:{self.token}@") + "/team/app.git")
        shutil.copytree(ROOT / ".github/action", self.folder / "action/.github/action")
        shutil.copy(ROOT / "action.yml", self.folder / "action")

    def tool(self, *command, status=0, **options):
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=300, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def api(self, path, body=None):
        headers = {"Authorization": "token " + self.token, "Content-Type": "application/json"}
        with urlopen(Request(f"{self.url}/api/v1/{path}", body and json.dumps(body).encode(), headers)) as answer:
            return json.load(answer)

    def commit(self, ttft):
        self.write("work/results.jsonl", results(a=ttft))
        git(self.work, "add", "-A")
        git(self.work, "commit", "-m", "change")
        git(self.work, "push", "origin", "HEAD")
        return git(self.work, "rev-parse", "HEAD")

    def act(self, name, event, commit, status, persist):
        variables = {"GITHUB_SERVER_URL": self.url, "GITHUB_API_URL": self.url + "/api/v1", "GITHUB_REPOSITORY": "team/app",
                     "COMMIT": commit, "ACTION": self.folder / "action", "BINARY": BINARY, "PERSIST": str(persist).lower()}
        event = self.write("event.json", json.dumps({"repository": {"default_branch": "main"}, **event}))
        # act reads even the actions of steps that are skipped, so empty ones stand in for them.
        for folder in ("", "save/", "restore/"):
            self.write(f"empty/{folder}action.yml", "runs: {using: composite, steps: []}")
        absent = [f"--local-repository={action}={self.folder / 'empty'}" for action in ("actions/cache@v6", "mamba-org/setup-micromamba@v3")]
        return self.tool("act", name, "-P", "ubuntu-latest=-self-hosted", "-W", self.write("workflow.yml", WORKFLOW), "-e", event,
                         "--secret-file", self.write("secrets", "GITHUB_TOKEN=" + self.token), "--action-offline-mode", *absent,
                         "--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1",
                         *(f"--env={key}={value}" for key, value in variables.items()), status=status, cwd=self.work)

    def test_six_pushes_a_regression_and_its_fix(self):
        for number, ttft in enumerate([100, 100.4, 99.7, 100.2, 99.9, 100.1]):
            main = self.commit(ttft)
            self.assertIn("recorded on inferbudget-history", self.act("push", {"ref": "refs/heads/main", "after": main}, main, 0, number % 2 == 0))
        self.assertEqual(len(self.api("repos/team/app/commits?sha=inferbudget-history")), 6)

        git(self.work, "checkout", "-b", "feature")
        for ttft, status, headline in [(130, 1, "❌ inferbudget: the check failed"), (100.3, 0, "✅ inferbudget: the check passed")]:
            head = self.commit(ttft)
            if status:
                self.api("repos/team/app/pulls", {"head": "feature", "base": "main", "title": "Change"})
            while (pull := self.api("repos/team/app/pulls/1"))["head"]["sha"] != head:
                time.sleep(0.2)
            self.act("pull_request", {"action": "synchronize", "number": 1, "pull_request": pull}, head, status, False)
            [comment] = self.api("repos/team/app/issues/1/comments")
            self.assertIn(headline, comment["body"])
            self.assertIn("6 recorded runs", comment["body"])
