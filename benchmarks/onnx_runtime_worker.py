# /// script
# requires-python = "==3.14.*"
# dependencies = [
#     "numpy>=2.6",
#     "onnx>=1.24",
#     "onnxruntime>=1.32",
#     "sympy>=1.14",
#     "tokenizers>=0.23,<1",  # the release that transformers takes, so that both sides tokenize equally fast
# ]
# ///
"""Classifies texts with ONNX Runtime, which has no Python 3.15 build. uv runs this script in its own environment.

The argument is a directory with fp32.onnx and tokenizer.json. Each input line is a JSON list of texts, and each output
line the list of their label indices.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from tokenizers import Tokenizer

_BATCH_SIZE = 16


def create_session(directory: Path) -> onnxruntime.InferenceSession:
    """Fuse the operators that ONNX Runtime can, and quantize the weights to int8."""
    fused_path, quantized_path = str(directory / "fused.onnx"), str(directory / "int8.onnx")
    optimize_model(str(directory / "fp32.onnx"), opt_level=0).save_model_to_file(fused_path)
    quantize_dynamic(fused_path, quantized_path, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return onnxruntime.InferenceSession(quantized_path)


def predict_labels(session: onnxruntime.InferenceSession, tokenizer: Tokenizer, texts: list[str]) -> list[int]:
    """Predict in batches that are sorted by length."""
    encodings = tokenizer.encode_batch_fast(texts)
    order, labels = np.argsort([len(encoding) for encoding in encodings]), np.zeros(len(texts), int)
    for indices in np.split(order, range(_BATCH_SIZE, len(order), _BATCH_SIZE)):
        batch = [encodings[index] for index in indices]
        for encoding in batch:
            encoding.pad(len(batch[-1]))
        inputs = {
            "input_ids": np.array([encoding.ids for encoding in batch]),
            "attention_mask": np.array([encoding.attention_mask for encoding in batch]),
        }
        labels[indices] = session.run(None, inputs)[0].argmax(axis=1)
    return [int(label) for label in labels]


def main(directory: Path) -> None:
    session, tokenizer = create_session(directory), Tokenizer.from_file(str(directory / "tokenizer.json"))
    for line in sys.stdin:
        print(json.dumps(predict_labels(session, tokenizer, json.loads(line))), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
