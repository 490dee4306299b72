"""What only a process of its own can show."""

import os
import pty
import signal
import subprocess
import sys

import pytest
import yaml

from ofplang.schedule.cli.progress import describe_objective
from tests.api import lab

COMMAND = [sys.executable, "-m", "ofplang.schedule"]
SCHEDULE = ["schedule", "workflow.yaml", "--env", "env.yaml", "--document", "document.yaml"]

PATIENT = """
import signal, sys
from ofplang.schedule import register_planner
from ofplang.schedule.cli import main
from tests.api.patient import patient_planner

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
register_planner(patient_planner())
sys.exit(main([*sys.argv[1:], "--planner", "patient", "--max-time", "inf"]))
"""


def test_a_terminal_shows_progress_and_ctrl_c_writes_the_best_plan(ofp, pytestconfig):
    env = os.environ | {"TERM": "xterm", "PYTHONPATH": str(pytestconfig.rootpath)}
    terminal, its_side = pty.openpty()
    command = [sys.executable, "-c", PATIENT, *SCHEDULE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=its_side, env=env) as child:
        os.close(its_side)
        shown = b""
        while b" s: best 36, bound " not in shown:
            shown += os.read(terminal, 1000)
        child.send_signal(signal.SIGINT)
        plan = yaml.safe_load(child.stdout)
    os.close(terminal)
    assert (child.returncode, plan["objective"]["value"]) == (0, lab.ONE_PLATE)


def test_a_closed_pipe_ends_the_command_quietly(ofp):
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*COMMAND, *SCHEDULE], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line(ofp):
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*COMMAND, *SCHEDULE], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "ofp-schedule: cannot write the output: No space left on device\n")


def test_files_are_written_in_utf_8_whatever_the_locale(ofp, tmp_path):
    lab.save(tmp_path, env=lab.environment() | {"time": {"unit": "秒"}})
    ran = subprocess.run([*COMMAND, *SCHEDULE], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert yaml.safe_load(ran.stdout)["time"] == {"unit": "秒"}


@pytest.mark.parametrize("arguments", [["planners"], [*SCHEDULE, "--planner", "greedy"]])
def test_no_solver_is_imported(ofp, arguments):
    program = (
        "import sys; from ofplang.schedule.cli import main;"
        "sys.exit(main(sys.argv[1:]) or bool(sys.modules.keys() & {'ortools', 'highspy', 'pyscipopt', 'numpy'}))"
    )
    assert subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("values", "bound", "text"),
    [
        ([200], [150], "200, bound 150, gap 25.0%"),
        ([10**6], [10**6 - 1], "1000000, bound 999999, gap <0.1%"),
        ([200, 4], [150, 0], "200 / 4, bound 150, gap 25.0%"),
        ([200, 4], [200, 3], "200 / 4, bound 200 / 3, gap 25.0% in stage 2"),
        ([0], [0], "0, bound 0, gap 0%"),
        ([200], [], "200"),
    ],
)
def test_the_gap_is_that_of_the_first_stage_not_proved(values, bound, text):
    assert describe_objective(values, bound) == text


def test_yaml_is_read_where_pyyaml_has_no_libyaml(ofp, tmp_path):
    program = "import sys; sys.modules['yaml._yaml'] = None; from ofplang.schedule.cli import main; sys.exit(main())"

    def run(*arguments):
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    assert yaml.safe_load(run(*SCHEDULE, "--planner", "greedy").stdout)["objective"]["value"] == lab.ONE_PLATE
    faults = {
        "activities: []\nnow: soon\n": "bad.yaml:2:6: error",
        "a:\n\tb: 1\n": "indent with spaces",
        'a: "\\UFFFFFFFF"': "not valid YAML",
    }
    for text, said in faults.items():
        (tmp_path / "bad.yaml").write_text(text)
        ran = run("expand", "bad.yaml")
        assert said in ran.stderr and len(ran.stderr.splitlines()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize(
    ("items", "said"), [(6_000_000, "more than 10,000,000 values"), (4_000_000, "not enough memory")]
)
def test_a_file_that_is_too_much_for_the_memory_gets_one_line(tmp_path, items, said):
    (tmp_path / "huge.json").write_text('{"activities": [' + "{}," * items + "{}]}")
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, [150 * 10**6] * 2);"
        "from ofplang.schedule.cli import main; sys.exit(main())"
    )
    ran = subprocess.run([sys.executable, "-c", program, "validate", tmp_path / "huge.json"], capture_output=True)
    (line,) = ran.stderr.decode().splitlines()
    assert ran.returncode == 2 and said in line
