import shutil
import subprocess
import sys
from pathlib import Path

import models.compiled


def test_a_change_in_a_callee_is_not_hidden_by_the_cache(tmp_path):
    package = tmp_path / "models"
    package.mkdir()
    shutil.copy(Path(models.compiled.__file__), package)
    (package / "__init__.py").touch()
    header = "from models.compiled import kernel\n"
    (package / "caller.py").write_text(
        f"{header}from models import callee\n@kernel\ndef f(): return callee.g()"
    )

    def answer(number):
        (package / "callee.py").write_text(f"{header}@kernel\ndef g(): return {number}")
        command = [sys.executable, "-B", "-c", "from models.caller import f; print(f())"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    assert [answer(1), answer(2)] == [1, 2]
    assert list(package.glob("__pycache__/caller*.nbc"))
