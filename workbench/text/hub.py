"""Loads a transformer and its tokenizer from the model hub or a folder, without running remote code."""

# Lazy imports in a form that Python 3.12 parses too, as the encoder package imports this module.
__lazy_modules__ = ["safetensors", "torch", "transformers"]

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from workbench.errors import WorkbenchError

_WITHOUT_ENCODER = "`--recipe quick` trains without an encoder."


def model_source(name: str, root: Path) -> str:
    """A hub name as it is, or the path of a folder, which may be relative to the project."""
    with suppress(OSError, RuntimeError):  # no possible path
        if (folder := root / Path(name).expanduser()).is_dir():
            return str(folder)
    return name


def load_pretrained(
    name: str, loader: Any = None, way_out: str = _WITHOUT_ENCODER, layers: int | None = None, **overrides: Any
) -> tuple[Any, Any]:
    """The model and its tokenizer. `layers` keeps only the lowest ones, and `overrides` change its settings."""
    transformers.logging.set_verbosity_error()  # unused pretraining heads are expected
    transformers.logging.disable_progress_bar()
    try:
        settings, _ = transformers.PretrainedConfig.get_config_dict(name)
        # Such keys can name a kernel to download.
        settings = {key: value for key, value in settings.items() if "_implementation" not in key}
        # Early BERT checkpoints, deepset/gbert-base among them, don't name their type.
        config = transformers.AutoConfig.for_model(**{"model_type": "bert"} | settings)
        config.update({key: value for key, value in overrides.items() if hasattr(config, key)})
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        options: dict[str, Any] = {"config": config, "trust_remote_code": False}
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
            raise ValueError("its tokenizer's files are missing.")
        return (loader or transformers.AutoModel).from_pretrained(name, dtype=torch.float32, **options), tokenizer
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise WorkbenchError(
            f'The model "{name}" cannot be loaded: {cause} '
            f"Check its name and the network, or name a local folder. {way_out}"
        ) from error
