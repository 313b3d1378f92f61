import pytest

from benchmarks import ablation, accuracy

PAGE = "<!-- unclosed -->\ntext\n<!-- ablation -->\nold\n<!-- end -->\n"


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setattr(accuracy, "PAGE", tmp_path / "accuracy.md")
    accuracy.PAGE.write_text(PAGE)
    return accuracy.PAGE


def test_a_table_is_written_only_between_its_own_comments(page):
    for name in ("missing", "unclosed"):
        with pytest.raises(SystemExit, match=name):
            accuracy.write_table(name, "new\n")
    accuracy.write_table("ablation", "new\n")
    assert page.read_text() == PAGE.replace("old", "\nnew\n")


def test_an_ablation_of_named_streams_is_only_printed(page, monkeypatch, capsys):
    for step in ("read_file", "Stream", "recall_without"):
        monkeypatch.setattr(ablation, step, lambda *_: 0.5)
    ablation.main("data", "stocknet")
    assert "| Nothing | .500 |" in capsys.readouterr().out and page.read_text() == PAGE
