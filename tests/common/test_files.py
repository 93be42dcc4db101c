import pytest

from plateclick_common.files import open_atomically, write_atomically


def test_written_file_is_readable_only_by_its_owner(tmp_path):
    path = tmp_path / "new" / "key"
    write_atomically(path, b"secret")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"secret", 0o600)


def test_failed_write_keeps_the_previous_content_and_leaves_no_temporary_file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"previous")
    with pytest.raises(KeyboardInterrupt), open_atomically(path) as file:
        file.write(b"partial")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"previous")
