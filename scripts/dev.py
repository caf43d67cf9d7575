"""Run the demo, the tests or the linters in an environment that sets itself up.

    python scripts/dev.py {demo,test,quick,lint,install} [ARGUMENT ...]

Arguments go to the task's last command. The variable VENV names the environment's folder
(default: .venv), and PYTHON the interpreter to build it from. Any Python 3 can run this file.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / (os.environ.get("VENV") or ".venv")
VENV_PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = VENV / ".installed"
OLDEST = (3, 14)

PYTEST = ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
TASKS = {
    "demo": [["spacy", "project", "run", "demo"]],
    "test": [PYTEST],
    "quick": [[*PYTEST, "-m", "not pretrained", "@tests/quick.txt"]],
    "lint": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]],
    "install": [],
}


def new_enough(command):
    """The interpreter that a command starts, if that works and is new enough."""
    probe = f"import sys; assert sys.version_info >= {OLDEST}; print(sys.executable)"
    # In the checkout, a pyenv shim starts only the version in .python-version.
    for folder in (CHECKOUT, CHECKOUT.anchor):
        try:
            answer = subprocess.check_output(
                [*command, "-c", probe], cwd=folder, stderr=subprocess.DEVNULL
            )
        except (OSError, subprocess.CalledProcessError):
            continue
        return os.fsdecode(answer).strip()
    return None


def find_python():
    preferred = (CHECKOUT / ".python-version").read_text().strip()
    commands = [[f"python{preferred}"], ["py", f"-{preferred}"], [sys.executable], ["py", "-3"]]
    commands += [[f"python{version}"] for version in ("3", "3.15", "3.16")]
    if os.environ.get("PYTHON"):
        commands = [[os.environ["PYTHON"]]]
    return next(filter(None, map(new_enough, commands)), None) or sys.exit(
        "Found no Python {}.{} or later. Install one, or name it in the variable PYTHON.".format(
            *OLDEST
        )
    )


def install():
    if not new_enough([str(VENV_PYTHON)]):
        python = find_python()
        if any(VENV.glob("*")) and not INSTALLED.exists():
            sys.exit(f"{VENV} holds no recent Python. Remove it, or name another folder in VENV.")
        run(python, "venv", "--clear", str(VENV))
    # An editable install points into one checkout, so a copy of it installs again.
    wanted = hashlib.sha256((CHECKOUT / "setup.cfg").read_bytes() + bytes(CHECKOUT)).hexdigest()
    if not INSTALLED.exists() or INSTALLED.read_text() != wanted:
        print(f"Installing into {VENV}. The first time, this takes some minutes.", flush=True)
        if not any(VENV.glob("*/pip*")):
            run(VENV_PYTHON, "ensurepip")
        run(VENV_PYTHON, "pip", "install", "--quiet", "--editable", ".[dev,ray]")
        INSTALLED.write_text(wanted)


def run(python, *module_and_arguments):
    status = subprocess.call([str(python), "-m", *module_and_arguments], cwd=CHECKOUT)
    if status:
        sys.exit(status)


def main(task=None, *arguments):
    if task not in TASKS:
        sys.exit(__doc__)
    install()
    if task in ("test", "quick"):
        os.environ["OMP_NUM_THREADS"] = "1"  # Each core has a process of its own.
    for command in TASKS[task]:
        run(VENV_PYTHON, *command, *(arguments if command is TASKS[task][-1] else ()))


if __name__ == "__main__":
    main(*sys.argv[1:])
