import os

import pytest

from rnnproofs.support import InputError, check_writable, require, write_atomically


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    target = tmp_path / "model.json"
    target.write_text("old")

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(target, "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_stays_private(tmp_path):
    target = tmp_path / "model.json"
    target.touch(mode=0o600)
    write_atomically(target, "θ")
    assert (target.read_text("utf-8"), target.stat().st_mode & 0o777) == ("θ", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "a folder"), ("no/out.csv", "does not exist"), ("in.csv", "overwrite")],
)
def test_a_bad_output_path_is_refused_early(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name, tmp_path / "in.csv")


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(InputError, match=r'pip install "\.\[models\]"'):
        require("no_such_package.reader", "models")
