"""Exports a classifier to ONNX, and predicts with it in a Python 3.14 process."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from uv import find_uv_bin

from benchmarks.encoder_peers import MAX_TOKENS, Predictor
from workbench.arrays import Ints

_WORKER_SCRIPT = Path(__file__).with_name("onnx_runtime_worker.py")


@contextmanager
def start_predictor(model: Any, tokenizer: Any) -> Iterator[Predictor]:
    """Yield a predictor. Its first call also waits for uv to build the environment, and for the quantization."""
    with tempfile.TemporaryDirectory() as directory:
        _export_model(model, tokenizer, Path(directory))
        command = [find_uv_bin(), "run", "--quiet", "--no-config", "--script", str(_WORKER_SCRIPT), directory]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:

            def predict_labels(texts: list[str]) -> Ints:
                assert worker.stdin and worker.stdout
                print(json.dumps(texts), file=worker.stdin, flush=True)
                if not (line := worker.stdout.readline()):
                    raise SystemExit(f"{_WORKER_SCRIPT.name} exited with code {worker.wait()}. See its error above.")
                return np.array(json.loads(line))

            yield predict_labels


def _export_model(model: Any, tokenizer: Any, directory: Path) -> None:
    names = ["input_ids", "attention_mask"]
    example = tokenizer(["one two three", "one"], padding=True, return_tensors="pt")
    model.set_attn_implementation("eager")
    torch.onnx.export(
        model.eval(),
        tuple(example[name] for name in names),
        directory / "fp32.onnx",
        input_names=names,
        dynamic_shapes=[(torch.export.Dim.DYNAMIC,) * 2] * len(names),
        verbose=False,
    )
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.backend_tokenizer.save(str(directory / "tokenizer.json"))
