"""The client in a real pseudo-terminal, in pipes, and as the guide shows it."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from pathlib import Path

import pytest

from quietpick.client.cli import make_app
from quietpick.shared.release.catalogue import Item
from tests.support import BIN, install, my_ratings, ok, process, qp, write

GUIDE = Path(__file__).parents[3] / "docs/first-run.md"


def at_a_terminal(*args, keys="", **environment):
    """Run the client 80 columns wide, pressing each key once it waits for one."""
    pid, terminal = pty.fork()
    if not pid:
        termios.tcsetwinsize(0, (24, 80))
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "NO_COLOR")}
        os.execve(
            BIN / "quietpick", ["quietpick", *args], inherited | {"TERM": "xterm"} | environment
        )
    shown, waiting, deadline, answered = b"", list(keys), time.monotonic() + 60, 0
    try:
        while time.monotonic() < deadline:
            if select.select([terminal], [], [], 0.05)[0]:
                shown += os.read(terminal, 65536)
            elif (
                waiting
                and len(shown) > answered
                and not termios.tcgetattr(terminal)[3] & termios.ICANON
            ):
                answered = os.write(terminal, waiting.pop(0).encode()) and len(shown)
    except OSError:  # the program has closed its terminal
        pass
    os.close(terminal)
    assert os.waitpid(pid, 0)[1] == 0, shown
    return shown.decode().replace("\r", "")


def test_tables_fit_and_no_color_is_obeyed(fan):
    assert "\x1b[" in at_a_terminal("recommend")
    for command in (["recommend", "-n", "300"], ["search", "strangelove"], ["why", "aliens"]):
        shown = at_a_terminal(*command, NO_COLOR="1")
        assert "\x1b" not in shown
        assert max(map(len, shown.split("\n"))) <= 80


def test_the_quiz_takes_one_key_each_and_follows_the_answers(films):
    ok(qp("sync", films))
    keen = at_a_terminal("quiz", keys="5 w54q")
    assert sorted(my_ratings().values()) == [4, 5, 5]
    assert len(qp("watchlist", "--json").json) == 1
    ok(qp("forget", "--all"))
    other = at_a_terminal("quiz", keys="  11 q")
    first, second = (re.findall(r"/15  (.*\))", shown) for shown in (keen, other))
    assert first[0] == second[0]
    assert first != second


def test_ambiguous_titles_are_settled_at_a_prompt(fan):
    ok(qp("import", write("mine.csv", "title,rating\nSolaris,2\n")))
    assert "Solaris now means Solaris (" in at_a_terminal("review", "--ask", keys="2")
    assert 2 in my_ratings().values()


@pytest.mark.parametrize("command", [["quiz"], ["review", "--ask"]])
def test_nothing_prompts_without_a_terminal(fan, command):
    assert process("quietpick", *command, stdin=subprocess.DEVNULL).refused("terminal")


def test_a_closed_pipe_is_no_error(fan):
    done = subprocess.run(
        f"{BIN}/quietpick recommend -n 5000 | head -1", shell=True, capture_output=True
    )
    assert (done.stdout.split()[1], done.stderr) == (b"Title", b"")


@pytest.mark.parametrize(
    ("line", "offer"), [("quietpick rec", "recommend"), ("quietpick recommend --ge", "--genre")]
)
def test_shell_completion(line, offer):
    asked = {
        "_QUIETPICK_COMPLETE": "complete_bash",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }
    assert process("quietpick", env=os.environ | asked).out.split() == [offer]


def test_every_command_has_an_example_and_is_documented():
    manual = GUIDE.with_name("commands.md").read_text()
    for command in make_app().registered_commands:
        assert (
            f"quietpick {command.name}"
            in ok(qp(command.name, "--help")).out.partition("Example")[2]
        )
        assert f"`{command.name}" in manual


def test_the_first_run_guide(films):
    write("films.qpk", films.read_bytes())
    script = "\n".join(re.findall(r"```sh\n(.*?)```", GUIDE.read_text(), re.S))
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-e", "-c", script], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Because you liked" in done.stdout


@pytest.mark.parametrize(("answer", "left"), [("n", 3), ("y", 0)])
def test_forgetting_everything_asks_even_if_the_output_is_piped(fan, answer, left):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    assert "Erase every" in process("quietpick", "forget", "--all", stdin=terminal).err
    assert len(my_ratings()) == left


def test_output_that_is_closed_or_cut_short(fan):
    def shell(line):
        environment = os.environ | {"PYTHONUNBUFFERED": "1", "PATH": f"{BIN}:{os.environ['PATH']}"}
        return subprocess.run(["bash", "-c", line], env=environment, capture_output=True, text=True)

    assert shell("quietpick recommend >&-").returncode == 0
    for line in ("quietpick export > /dev/full", "ulimit -f 1; quietpick recommend --json > cut"):
        done = shell(line)
        assert (done.returncode, "free space" in done.stderr) == (1, True)


def test_csv_is_utf8_whatever_the_locale():
    install([Item("1", "東京")])
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "東京" in ok(process("quietpick", "recommend", "--csv", env=environment)).out
