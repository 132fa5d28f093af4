"""Numba's cache gives no stale result and no crash. These use a copy of the package with one tiny entry kernel."""

import shutil
import subprocess
import sys
from pathlib import Path

import arltui

ENTRY = """
import numpy as np
from arltui.engine.jit import entry
from arltui.engine.kernels.weights import stronger

@entry
def probe(out):
    out[0] = stronger(1.0, 2.0)

out = np.zeros(1)
probe(out)
print(out[0], sum(probe.stats.cache_hits.values()))
"""


def copy_package():
    shutil.copytree(Path(arltui.__file__).parent, "arltui", ignore=shutil.ignore_patterns("__pycache__"))
    Path("arltui/probe.py").write_text(ENTRY)


def probe(**options):
    return subprocess.Popen([sys.executable, "-B", "-m", "arltui.probe"], stdout=subprocess.PIPE, text=True, **options)


def test_two_first_launches_then_a_change_to_a_called_kernel():
    copy_package()
    assert [each.communicate()[0][:3] for each in (probe(), probe())] == ["2.0", "2.0"]
    assert probe().communicate()[0] == "2.0 1\n"
    weights = Path("arltui/engine/kernels/weights.py")
    weights.write_text(weights.read_text().replace("expected > best", "expected < best"))
    assert probe().communicate()[0] == "1.0 0\n"


def test_a_read_only_install_and_home(tmp_path, unprivileged):
    copy_package()
    Path("arltui").chmod(0o555)
    assert probe(env={"HOME": str(tmp_path / "arltui")}, preexec_fn=unprivileged).communicate()[0] == "2.0 0\n"
    assert not list(tmp_path.rglob("*.nbi"))
