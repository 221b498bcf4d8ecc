"""A signal at the moments where Python would otherwise print a traceback, ignore it, or abort."""

import signal
import subprocess
import sys

import pytest

START = """
import atexit, signal, sys, time
from earmark.cli.main import main

def interrupt():
    signal.raise_signal(int(NUMBER))

def as_a_native_library_does():
    try:
        interrupt()
    except KeyboardInterrupt as error:
        raise ImportError("initialization failed") from error

def in_a_finaliser():
    type("Doomed", (), {"__del__": lambda _: interrupt()})()
    for _ in range(3000):
        time.sleep(0.01)

def at_exit():
    atexit.register(interrupt)

class Witness:
    def __del__(self, write=sys.stderr.write):
        write("Python was torn down")

_, MOMENT, NUMBER = sys.argv
sys.argv[1:], witness, waiting = ["--version"], Witness(), [globals()[MOMENT]]
assert "earmark.transcript" not in sys.modules, "the command was slow to get ready"
sys.addaudithook(lambda event, what: event == "import" and what[0] == "typer" and waiting and waiting.pop()())
main()
"""


@pytest.mark.parametrize(
    ("moment", "number", "status"),
    [
        ("interrupt", signal.SIGINT, 130),
        ("as_a_native_library_does", signal.SIGTERM, 130),
        ("in_a_finaliser", signal.SIGHUP, 130),
        ("at_exit", signal.SIGTERM, -signal.SIGTERM),
    ],
)
def test_a_signal_ends_the_command_without_a_word(moment, number, status):
    handled = f"import signal; signal.signal({number:d}, signal.SIG_DFL)"  # nohup or a background job may ignore it
    command = [sys.executable, "-c", handled + START, moment, f"{number:d}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (status, "")
