"""Install the last commit, without the lock file, into clean environments, and run the studies.

The first argument is the path of uv. Further ones choose checks or studies; by default, all run.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "scripts" / "hosted-pins.txt"
PYTHONS = {"hosted": "3.13", "lowest": "3.11", "wheel": "3.12", "git": "3.14"}
USE = """
import matchlab as ml
[getattr(ml, name) for name in ml.__all__]
ml.simulate("charity", scale=0.1).to_csv("people.csv", sep=";", decimal=",", index=False)
people = ml.read_table("people.csv")
assert "damt" in ml.audit(people, "donr").drop
open("people.xlsx", "wb").write(ml.excel_bytes(people))
assert ml.read_table("people.xlsx").shape == people.shape
"""


def run(*command: object, cwd: Path = ROOT) -> None:
    print("$", *(str(part).strip().partition("\n")[0] for part in command), flush=True)
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


def last_commit(folder: Path) -> Path:
    """A repository of the last commit alone. A shallow checkout cannot be installed from."""
    folder.mkdir()
    run("git", "archive", "--output", folder.with_suffix(".tar"), "HEAD")
    run("tar", "-xf", f"../{folder.name}.tar", cwd=folder)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", "--force", cwd=folder)
    author = ["-c", "user.name=matchlab", "-c", "user.email=matchlab@example.org"]
    run("git", *author, "commit", "--quiet", "--message", "The last commit", cwd=folder)
    return folder


def changed_pins(uv: str, python: Path) -> list[str]:
    """The hosted notebook's libraries that are no longer at their versions."""

    def pins(text: str) -> set[str]:
        return {line.lower().replace("_", "-") for line in text.splitlines() if "==" in line}

    frozen = subprocess.check_output([uv, "pip", "freeze", "--python", python], text=True)
    return sorted(pins(PINS.read_text(encoding="utf-8")) - pins(frozen))


def install(check: str, uv: str, python: Path, source: Path) -> None:
    """Install matchlab as one kind of user would."""
    pip, url = [uv, "pip", "install", "--quiet", "--no-config", "--python", python], source.as_uri()
    if check == "hosted":
        run(*pip, "--requirement", PINS)
        run(python, "-m", "pip", "install", "--quiet", f"git+{url}")
        if changed := changed_pins(uv, python):
            sys.exit(f"The install changed the hosted notebook's {', '.join(changed)}.")
    elif check == "lowest":
        requirements = ["--requirement", source / "pyproject.toml"]
        run(*pip, "--resolution", "lowest-direct", *requirements, cwd=source)
        run(*pip, "--no-deps", source)
    elif check == "wheel":
        run(uv, "build", "--quiet", "--out-dir", source.parent, source)
        run(*pip, *source.parent.glob("*.whl"))
    else:
        run(*pip, f"git+{url}")


def main(uv: str, *chosen: str) -> None:
    uv = os.path.abspath(uv) if os.path.exists(uv) else uv
    studies = [word for word in chosen if word not in PYTHONS]
    for check in [word for word in chosen if word in PYTHONS] or PYTHONS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = Path(name)
            programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
            python = programs / ("python.exe" if os.name == "nt" else "python")
            run(uv, "venv", "--quiet", "--seed", "--python", PYTHONS[check], "env", cwd=folder)
            install(check, uv, python, last_commit(folder / "source"))
            run(python, "-c", USE, cwd=folder)
            run(programs / "matchlab", "reproduce", *studies, cwd=folder)
        print(f"The {check} install works.", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
