import json

import pytest

from models.planted import plant

HOSTILE = "<img src=x onerror=window.ran=1></script>{{7*7}}"


@pytest.fixture(scope="session")
def posts():
    """A planted stream, in which a popular item is made of HTML."""
    planted = plant(posts=1500, users=40, days=12).posts
    return [
        {
            "user": planted.user[row],
            "time": int(planted.time[row]),
            "text": planted.text[row],
            "items": [
                HOSTILE if item == "eclipse" else item
                for item in planted.items.take(slice(row, row + 1)).values
            ],
        }
        for row in range(len(planted))
    ]


@pytest.fixture(scope="session")
def file(posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("evaluate") / "<b>posts.jsonl"
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


@pytest.fixture
def evaluate(capsys):
    """The command, in this process, which has the kernels loaded already. Returns what it printed."""
    from streams.command_line.parsing import run
    from streams.commands.evaluate import evaluate

    def call(*arguments):
        run(evaluate, list(map(str, arguments)))
        return capsys.readouterr().out

    return call
