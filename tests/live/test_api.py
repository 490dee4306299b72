"""One service answers most of these. Its first move is claimed and never ends, so nothing else happens."""

import json
import sqlite3
import ssl
import stat
from contextlib import closing

import pytest

from tests.live import lab
from tests.live.served import PATIENCE, Served, make_certificate

MOVE = "job1/move-Each.0.Add-plate"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    served = Served(tmp_path_factory.mktemp("api"), "--drift", "1e6", environment=lab.environment(["drive"]))
    served.serve("--executor", "http", "--allow-host", "lab.test")
    served.claimed = served.claim(machines=["arm"], claim_id="one")
    yield served
    served.kill()
    assert "Traceback" not in served.said


def test_every_route_takes_its_own_token(served):
    allowed = {"queries": {"read", "control"}, "commands": {"control"}, "job messages": {"work", "control"}}
    paths = served.http.get("/openapi.json").json()["paths"]
    before = served.status()["seq"]
    for path, methods in paths.items():
        ((method, operation),) = methods.items()
        assert (method == "get") == (operation["tags"] == ["queries"])
        may = set() if method == "post" and "{attempt}" in path else allowed[operation["tags"][0]]
        address = path.format(job="job1", step=MOVE.split("/")[1], attempt=1)
        assert served.http.request(method, address).status_code == 401
        for token in {"read", "control", "work", "guess"} - may:
            assert served.request(method, address, token, {}).status_code in (401, 403), (path, token)
    assert len(paths) > 20
    assert served.status()["seq"] == before


def test_tokens_are_for_the_owner_alone_and_in_no_log(served):
    files = [served.path, *served.folder.tokens.iterdir(), served.folder.sign_in_page]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o700, 0o600}
    written = served.said + "".join(file.read_text("latin-1") for file in served.path.glob("run.sqlite*"))
    tokens = [*map(served.token, ("read", "control", "work")), served.claimed["token"]]
    assert len(set(tokens)) == 4
    assert not any(token in written for token in tokens)
    assert served.http.get("/api/status", params={"token": tokens[0]}).status_code == 401
    assert served.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "lab.test"}, 200),
    ],
)
def test_other_sites_pages_are_kept_out(served, headers, status):
    assert served.request("GET", "/api/status", "read", headers=headers).status_code == status


def test_pages_come_with_a_strict_policy(served):
    policy = served.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_bodies_have_a_size_limit(served):
    path, token = served.claimed["path"] + "/output", served.claimed["token"]
    assert served.request("POST", path, token, {"text": "x" * 300_000}).status_code == 413
    assert served.request("POST", path, token, content=iter([b"x" * 100_000] * 3)).status_code == 413
    assert served.request("POST", "/api/commands/submit", "control", {"job": "x" * 8_000_000}).status_code == 413


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"machine": 3}', '{"machine": "\\ud800"}', '{"machine": "arm", "untill": 3}', "[" * 50_000]
)
def test_a_malformed_body_is_refused(served, content):
    headers = {"Content-Type": "application/json"}
    answer = served.request("POST", "/api/commands/down", "control", content=content, headers=headers)
    assert answer.status_code in (400, 422)
    assert isinstance(answer.json()["detail"], str)


def test_a_refused_command_is_logged_with_its_sender_and_outcome(served):
    answer = served.request("POST", "/api/commands/down", "control", {"machine": "raeder1"}, headers={"X-Sender": "me"})
    assert answer.status_code == 409
    assert "did you mean 'reader1'" in answer.json()["message"]
    (event,) = served.request("GET", "/api/events", "read", params={"newest": True, "limit": 1}).json()
    assert (event["seq"], event["text"]) == (answer.json()["event"], answer.json()["message"])
    assert event["sender"] == "me (control token from 127.0.0.1)"


def test_the_stream_gives_past_events_and_then_new_ones(served):
    headers = {"Authorization": f"Bearer {served.token('read')}", "Last-Event-ID": "1"}
    with served.http.stream("GET", "/api/events/stream", headers=headers) as stream:
        events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
        assert next(events)["seq"] == 2
        seq = served.command("up", machine="arm")["event"]
        assert [next(events)["seq"] for _ in range(3, seq + 1)] == list(range(3, seq + 1))


def test_queries_do_not_give_the_commands_away(served):
    for query in ("status", "events", "attempts", "plan", "export", "chart"):
        answer = served.request("GET", f"/api/{query}", "read")
        assert answer.status_code == 200
        assert '"drive"' not in answer.text


def test_a_reader_does_not_block_the_writer(served):
    with closing(sqlite3.connect(served.folder.database)) as reader:
        reader.execute("BEGIN")
        (count,) = reader.execute("SELECT count(*) FROM events").fetchone()
        assert served.command("up", machine="arm")["event"] > count
        reader.rollback()
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            reader.execute("DELETE FROM events")


def test_a_second_service_is_refused_and_so_is_cleaning(served, capsys):
    assert served.cli("serve", "--port", 0) == served.cli("clean") == 2
    assert capsys.readouterr().err.count("already being served") == 2
    assert served.cli("up", "arm") == 1


def test_work_is_claimed_once(served):
    assert served.claim(wait=0) is None
    assert served.claim(wait=0, claim_id="one") == served.claimed
    assert served.request("POST", "/api/work/claim", "work", {"machines": ["amr"]}).status_code == 404


def test_a_submitted_workflow_cannot_import_from_the_servers_disk(served):
    (file,) = served.save(types={"Plate": {"domain": "object"}})
    answer = served.command("submit", workflow=lab.workflow() | {"types": {"$import": file}}, document=lab.interface(7))
    assert not answer["ok"]
    assert "$import" in answer["message"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"job": "../up"}, "cannot be a job id"),
        ({"job": "job1"}, "already had a job"),
        ({"document": {}}, "interface"),
        ({"document": lab.interface(7) | {"occupied": []}}, "belongs to the whole run"),
        ({"document": lab.interface(7) | {"x-deadline": {"job1": 5}}}, "speaks of job job1"),
        ({"document": lab.interface(7) | {"x-gaps": [{"from": "A", "to": "B"}]}}, "matches no step"),
        ({"document": {"interface": 3}}, "expected a mapping"),
        ({"workflow": {"processes": {"\ud800": 3}}}, "submit was refused"),
    ],
)
def test_a_bad_job_is_refused_and_changes_nothing(served, body, words):
    content = json.dumps({"workflow": lab.workflow(), "document": lab.interface(7)} | body)
    headers = {"Content-Type": "application/json"}
    assert words in served.request("POST", "/api/commands/submit", "control", content=content, headers=headers).text
    assert [job["id"] for job in served.status()["jobs"]] == ["job1"]
    assert not served.events("worker_crashed")


def test_reload_says_what_changed_and_keeps_the_old_environment_if_the_new_one_is_bad(served, capsys):
    kept = served.folder.environment.read_text()
    unplannable = lab.environment(["drive"])
    del unplannable["processes"]["read"]
    for environment in ({"devices": 3}, unplannable, lab.environment(["drive"], unit="minute"), lab.environment("a b")):
        assert served.cli("reload", "--env", *served.save(new=environment)) == 1
    assert "the API cannot set" in served.command("reload", environment=lab.environment(["other"]))["message"]
    assert served.folder.environment.read_text() == kept
    assert not served.events("reloaded")

    answer = served.command("reload", environment=lab.environment(["drive"], readers=["reader2"]))
    assert "removed device reader1" in answer["message"]
    assert "reader1" not in served.request("GET", "/api/plan", "read").text
    assert "reader1" in served.request("GET", "/api/plan?event=2", "read").text
    served.folder.environment.write_text(kept.replace("drive", "steer"))
    assert served.cli("reload") == 0
    assert "changed transporter arm" in capsys.readouterr().out


def test_an_attempts_token_is_good_for_that_attempt_alone_and_repeating_is_harmless(create):
    served = create().serve("--executor", "http", "--speed", 1000)
    first = served.claim()
    assert served.request("POST", first["path"] + "/output", first["token"], {"text": "gripping"}).json()["ok"]
    assert [served.report(first, "failed", message="jam").json()["repeated"] for _ in range(2)] == [False, True]
    assert served.report(first).status_code == 409
    logs = served.request("GET", first["path"] + "/logs", "read").json()
    assert (logs["out"], logs["err"]) == ("gripping\n", "jam\n")

    served.command("retry", work=MOVE)
    second = served.claim(wait=60)
    assert (second["work"], second["attempt"]) == (MOVE, 2)
    assert served.report(second | {"token": first["token"]}).status_code == 401
    assert served.report(first, "failed").json()["repeated"]
    assert served.status()["running"][0]["attempt"] == 2

    served.command("pause")
    assert served.report(second).status_code == 200
    assert served.claim(wait=0.05) is None
    assert served.cli("stop", "--when-idle") == served.process.wait(PATIENCE) == 0
    assert len(served.events("failed")) == 1


def test_tls(create, tmp_path):
    certificate, key = make_certificate(tmp_path)
    served = create()
    assert served.cli("serve", "--port", 0, "--tls-cert", certificate) == 2
    served.serve("--tls-cert", certificate, "--tls-key", key, trust=ssl.create_default_context(cafile=certificate))
    assert served.url.startswith("https://")
    assert served.cli("stop") == served.process.wait(PATIENCE) == 0
