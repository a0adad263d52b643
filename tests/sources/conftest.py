import pytest

from arsearch.sources import ReadOptions, SourceFile, read_documents


@pytest.fixture
def saved(tmp_path):
    """Write a file and give it as a source."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return SourceFile(path, name)

    return save


@pytest.fixture
def read(saved):
    """Write a file and give its documents."""

    def read_back(name, content, **options):
        return [document for _, document in read_documents(saved(name, content), ReadOptions(**options))]

    return read_back
