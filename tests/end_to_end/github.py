"""A loopback stand-in for GitHub's API and release downloads, and a runner for action.yml's own steps."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlparse

import yaml
from support import ROOT

WRITE_TOKEN, READ_TOKEN, BOT = "ghs_write_0123456789", "ghs_read_0123456789", "github-actions[bot]"


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.requests, self.events, self.runs, self.files = [], [], [], [], {}
        self.pull = {"number": 7, "head": {"sha": "", "repo": {"full_name": "fork/app"}}, "labels": []}
        # Answers to give first, as (method, status, headers, whether the request still takes effect).
        self.mishaps = []
        self.not_before = 0
        self.next_page_origin = self.url
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def add_comment(self, login, body):
        self.comments.append({"id": 5_000_000_000 + len(self.comments), "user": {"login": login}, "body": body})

    def own_comments(self):
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == BOT]

    def answer(self, method, path, query, body, token):
        if token not in (WRITE_TOKEN, READ_TOKEN):
            return 401, {"message": "Bad credentials " + token}, {}
        if path == "/api/v3/user" or (method != "GET" and token == READ_TOKEN):
            return 403, {"message": "Resource not accessible by integration"}, {}
        if len(body.get("body", "")) > 65_536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}, {}
        route = f"{method} {path.removeprefix('/api/v3/repos/team/app/')}"
        if route == "GET pulls/7":
            return 200, self.pull, {}
        if route == "GET pulls/8":
            return 200, {"number": 8, "head": {"sha": "8" * 40}, "labels": []}, {}
        if route == "GET issues/7/events":
            return 200, self.events, {}
        if route == "GET actions/runs":
            return 200, {"workflow_runs": self.runs}, {}
        if route == "GET pulls":
            return 200, [self.pull] if query["head"] == ["fork:feature"] else [], {}
        if re.fullmatch(r"GET commits/\w+/pulls", route):
            return 200, [self.pull], {}
        if route == "GET issues/7/comments":
            size, page = min(100, int(query.get("per_page", [30])[0])), int(query.get("page", [1])[0])
            link = f'<{self.next_page_origin}{path}?per_page={size}&page={page + 1}>; rel="next"'
            return 200, self.comments[(page - 1) * size:page * size], {"Link": link} if page * size < len(self.comments) else {}
        if route == "POST issues/7/comments":
            self.add_comment(BOT, body["body"])
            return 201, self.comments[-1], {}
        if route.startswith("DELETE issues/7/labels/"):
            self.pull["labels"] = [label for label in self.pull["labels"] if label["name"] != unquote(route.split("/")[-1])]
            return 200, [], {}
        for comment in self.comments:
            if route == f"PATCH issues/comments/{comment['id']}":
                comment["body"] = body["body"]
                return 200, comment, {}
        return 404, {"message": "Not Found"}, {}


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        github, url = self.server, urlparse(self.path)
        github.requests.append((self.command, url.path))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        request = (self.command, url.path, parse_qs(url.query), body, self.headers.get("Authorization", "").removeprefix("Bearer "))
        if "/releases/" in url.path:
            status, data, headers = (200, github.files[url.path], {}) if url.path in github.files else (404, b"", {})
        elif not self.headers.get("User-Agent") or time.time() < github.not_before:
            status, data, headers = 400, {"message": "no User-Agent, or asked again too soon"}, {}
        elif github.mishaps and github.mishaps[0][0] == self.command:
            _, status, headers, takes_effect = github.mishaps.pop(0)
            data = github.answer(*request)[1] if takes_effect else {"message": "try later"}
            github.not_before = time.time() + float(headers.get("Retry-After", 0))
        else:
            status, data, headers = github.answer(*request)
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass


def run_action(github, workspace, name, event, inputs, token=WRITE_TOKEN, ref="refs/heads/main", sha="", root=ROOT, cache=None):
    """Runs the composite action's steps as a runner does, for the expressions that it uses."""
    action = yaml.safe_load((root / "action.yml").read_text())
    assert set(inputs) <= set(action["inputs"])
    temp = Path(tempfile.mkdtemp(dir=workspace.parent))
    (temp / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    (temp / "summary").touch()
    context = {"github.token": token, "github.action_repository": "owner/inferbudget"}

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda match: context.get(match[1], ""), str(text))

    def holds(condition):
        tests = [re.fullmatch(r"(\S+) ([=!])= '(.*)'", part) for part in condition.split(" && ")]
        return all((context.get(test[1], "") == test[3]) == (test[2] == "=") for test in tests)

    context.update({f"inputs.{key}": str(inputs.get(key, expand(spec.get("default", "")))) for key, spec in action["inputs"].items()})
    status, log = 0, ""
    for step in action["runs"]["steps"]:
        if status or ("if" in step and not holds(step["if"])) or "micromamba" in step.get("uses", ""):
            continue
        if "uses" in step:
            path, stored = expand(step["with"]["path"]), cache / expand(step["with"]["key"])
            if "/save@" in step["uses"]:
                assert name not in ("workflow_run", "pull_request_target", "issue_comment"), "the cache is read-only"
                shutil.copytree(path, stored)
            elif stored.exists():
                shutil.copytree(stored, path)
                context[f"steps.{step['id']}.outputs.cache-hit"] = "true"
            continue
        assert step["shell"] == "bash" and "${{" not in step["run"]
        (temp / "output").write_text("")
        environment = {**os.environ, **{key: expand(value) for key, value in step["env"].items()},
                       "GITHUB_ACTION_PATH": str(root), "GITHUB_API_URL": github.url + "/api/v3", "GITHUB_SERVER_URL": github.url,
                       "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(temp / "event.json"), "GITHUB_REF": ref, "GITHUB_SHA": sha,
                       "GITHUB_OUTPUT": str(temp / "output"), "GITHUB_PATH": str(temp / "path"), "GITHUB_REPOSITORY": "team/app",
                       "GITHUB_STEP_SUMMARY": str(temp / "summary"), "GITHUB_WORKSPACE": str(workspace), "RUNNER_TEMP": str(temp)}
        done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", step["run"]], cwd=workspace, env=environment, capture_output=True, text=True)
        status, log = done.returncode, log + done.stdout + done.stderr
        context[f"steps.{step['id']}.outcome"] = "failure" if status else "success"
        for line in (temp / "output").read_text().splitlines():
            key, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{key}"] = value
    assert token not in log
    outputs = {key: expand(spec["value"]) for key, spec in action["outputs"].items()}
    return SimpleNamespace(status=status, log=log, outputs=outputs, summary=(temp / "summary").read_text())
