import os
from pathlib import Path

import pytest

# Set before numba loads, and inherited by the processes that tests start.
# Kernels are called as in production, but with their bounds and types checked, unless this is set to 0.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("ARSEARCH_CACHE", str(Path(__file__).parent.parent / ".pytest_cache" / "arsearch"))
os.environ.pop("ARSEARCH_INDEX", None)


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def both_ways(request):
    """Run a test with interpreted kernels, and again with compiled ones."""
    from arsearch.compute.kernels import pinned

    with pinned(request.param):
        yield


@pytest.fixture
def build(tmp_path):
    """Index texts, numbered from 0, or mappings."""
    import arsearch

    def build(*items, **options):
        documents = [{"id": str(i), "text": item} if isinstance(item, str) else item for i, item in enumerate(items)]
        return arsearch.build_index(documents, tmp_path / f"index-{len(list(tmp_path.iterdir()))}", **options)

    return build
