import shutil
import subprocess
import sys
from pathlib import Path

import models.compiled


def test_the_cache_neither_hides_a_change_in_a_callee_nor_fails_on_a_renamed_type(tmp_path):
    package = tmp_path / "models"
    package.mkdir()
    shutil.copy(Path(models.compiled.__file__), package)
    (package / "__init__.py").touch()
    header = "from models.compiled import kernel\n"
    (package / "caller.py").write_text(
        f"{header}from models import callee\n@kernel\ndef f(pair): return callee.g()"
    )

    def answer(number):
        (package / "callee.py").write_text(
            f"{header}@kernel\ndef g(): return {number}\nimport collections\n"
            f"Pair{number} = collections.namedtuple('Pair{number}', 'x y')\npair = Pair{number}(0, 0)"
        )
        command = [sys.executable, "-B", "-c", "from models.caller import *; print(f(callee.pair))"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    assert [answer(1), answer(2)] == [1, 2]
    assert list(package.glob("__pycache__/caller*.nbc"))
