import pytest

from kaligen.errors import InputError


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into an empty working folder, and give its relative path."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return path.relative_to(tmp_path)

    return write_file


@pytest.fixture
def refusal():
    """The message with which a call is refused."""

    def message(function, *arguments, **keywords):
        with pytest.raises(InputError) as caught:
            function(*arguments, **keywords)
        return str(caught.value)

    return message
