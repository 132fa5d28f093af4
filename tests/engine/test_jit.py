"""Numba's cache gives no stale result and no crash. These use a copy of the package with one tiny entry kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arltui
from arltui.engine.choice import first_best
from arltui.engine.jit import Entry

ENTRY = """
import numpy as np
from arltui.engine.jit import Entry, on_compiling
from arltui.engine.memory.expectation import widen

def probe(out):
    out[0] = widen(1.0, 1.0, 2.0)[0]

out, compiled = np.zeros(1), []
with on_compiling(lambda: compiled.append(True)):
    Entry(probe, "probe")(out)
print(out[0], "compiled" if compiled else "cached")
"""


def copy_package():
    shutil.copytree(Path(arltui.__file__).parent, "arltui", ignore=shutil.ignore_patterns("__pycache__"))
    Path("arltui/probe.py").write_text(ENTRY)


def start(**options):
    options.setdefault("env", {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"})
    return subprocess.Popen([sys.executable, "-B", "-m", "arltui.probe"], stdout=subprocess.PIPE, text=True, **options)


def probe(**options):
    return start(**options).communicate()[0].strip()


def test_two_first_launches_then_damage_then_a_change_to_a_called_kernel():
    copy_package()
    assert [each.communicate()[0][:3] for each in (start(), start())] == ["2.0", "2.0"]
    assert probe() == "2.0 cached"
    for suffix, damaged in (("nbi", lambda content: b""), ("nbc", lambda content: content[: len(content) // 2])):
        (file,) = Path("arltui").rglob(f"*.{suffix}")
        file.write_bytes(damaged(file.read_bytes()))
        assert probe() == "2.0 compiled"
    assert probe() == "2.0 cached"
    kernels = Path("arltui/engine/memory/expectation.py")
    kernels.write_text(kernels.read_text().replace("above > high", "above < high"))
    assert probe() == "1.0 compiled"


def test_a_read_only_install_and_home(tmp_path, unprivileged):
    copy_package()
    Path("arltui").chmod(0o555)
    assert probe(env={"HOME": str(tmp_path / "arltui")}, preexec_fn=unprivileged) == "2.0 compiled"
    assert not list(tmp_path.rglob("*.nbi"))


def test_kernels_called_by_these_tests_check_their_bounds():
    def probe(scores):
        return first_best(scores, 0.0)

    entry = Entry(probe, "probe")
    assert entry(np.arange(8.0) - 3) == 3
    with pytest.raises(IndexError):
        entry(np.zeros(7))


def test_the_kernels_give_the_same_tables_as_plain_python(cli):
    Path("all.toml").write_text(
        'map = "S.T\\n.AG"\nslip = 0.2\ntraps = "restart"\n[cells]\nA = ["@", "tone"]\n'
        'G = [{ stimulus = "food", chance = 0.8 }]\n[drives]\nfood = { satiation = 0.3, recovery = 0.05 }\n'
        '[run]\nepisodes = 4\ntrack = ["tone"]\n'
        + "".join(f"[agents.{name}]\n" for name in ("rw", "trace-cm", "dyna", "sarsa", "successor", "planner"))
    )
    cli("--headless", "all.toml", "--out", "compiled")
    cli("--headless", "all.toml", "--out", "plain", env={"NUMBA_DISABLE_JIT": "1"})
    compiled, plain = ([path.read_bytes() for path in sorted(Path(d).glob("*/*.csv"))] for d in ("compiled", "plain"))
    assert len(plain) == 5
    assert compiled == plain
