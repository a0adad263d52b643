"""Load sentence-transformers' models. The network is used only for a model that was asked for and is not here."""

import functools
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from arsearch.errors import InputError, import_extra

type Kind = Literal["CrossEncoder", "SentenceTransformer"]
FUNCTION = "function:"
TEXTS_AT_ONCE = 8  # Each is padded to the longest, which on a CPU costs more than larger batches save.
MODELS_KEPT = 4

# A tokeniser cannot serve two threads, and one call of a model already uses every core.
running = threading.RLock()


def model_name(model: str | os.PathLike[str] | Callable[..., Any]) -> str:
    """Return a hub's name as it is, a folder's absolute path, or a function's name after FUNCTION."""
    if callable(model):
        return FUNCTION + getattr(model, "__name__", type(model).__name__)
    path = Path(model).expanduser()
    return str(path.resolve()) if path.is_dir() else os.fspath(model)


def load(kind: Kind, name: str, may_download: bool) -> Any:
    with running:
        try:
            return _kept(kind, name)
        except InputError:
            if not may_download or Path(name).is_absolute():
                raise
        _loaded(kind, name, local_files_only=False)
        return _kept(kind, name)


@functools.lru_cache(MODELS_KEPT)
def _kept(kind: Kind, name: str) -> Any:
    return _loaded(kind, name, local_files_only=True)


def _loaded(kind: Kind, name: str, local_files_only: bool) -> Any:
    library, torch, transformers = (
        import_extra(module, "meaning") for module in ("sentence_transformers", "torch", "transformers")
    )
    if local_files_only:
        transformers.logging.disable_progress_bar()
    # Where the processor has it, this is twice as fast; elsewhere it is emulated, and far slower.
    has_bfloat16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    arguments = {"dtype": torch.bfloat16 if has_bfloat16 else torch.float32}
    try:
        return getattr(library, kind)(name, local_files_only=local_files_only, model_kwargs=arguments)
    except Exception as error:  # The hub's client, the file formats and the architectures each have their own.
        cause = str(error).strip().partition("\n")[0]
        if local_files_only and not Path(name).is_absolute():
            cause = f"it is not on this machine; fetch it with: hf download {name}"
        raise InputError(f"cannot load the model {name}: {cause}") from error
