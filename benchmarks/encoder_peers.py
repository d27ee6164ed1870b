"""The usual ways to fine-tune and run an encoder. They need only transformers and accelerate."""

import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
import transformers

from workbench.arrays import Ints
from workbench.models.encoder.device import Device
from workbench.text.hub import load_pretrained

MAX_TOKENS = 256
type Predictor = Callable[[list[str]], Ints]


def tuned_arguments(batch: int) -> dict[str, Any]:
    """What an experienced user sets."""
    grouping = {"train_sampling_strategy": "group_by_length", "per_device_train_batch_size": batch}
    device = Device.choose()
    return grouping | {"bf16": device.bf16, "use_cpu": device.name == "cpu"}  # or it refuses bf16 on a CPU


def classifier(source: str) -> tuple[Any, Any]:
    transformers.set_seed(0)
    return load_pretrained(source, transformers.AutoModelForSequenceClassification)


def trainer(source: str, texts: list[str], labels: Ints, **arguments: Any) -> tuple[Any, Any]:
    """The model that `Trainer` makes, and its tokenizer. It writes no checkpoints."""
    model, tokenizer = classifier(source)
    ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    rows: Any = [{"input_ids": own, "labels": int(label)} for own, label in zip(ids, labels, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        settings = transformers.TrainingArguments(folder, save_strategy="no", disable_tqdm=True, **arguments)
        training = transformers.Trainer(model, settings, train_dataset=rows, processing_class=tokenizer)
        training.remove_callback(transformers.PrinterCallback)
        training.train()
    return model, tokenizer


def pipeline(model: Any, tokenizer: Any, batch: int) -> Predictor:
    classify = transformers.pipeline(
        "text-classification", model.eval(), tokenizer=tokenizer, device=Device.choose().name
    )

    def predict(texts: list[str]) -> Ints:
        answers = classify(texts, batch_size=batch, truncation=True, max_length=MAX_TOKENS)
        return np.array([model.config.label2id[answer["label"]] for answer in answers])

    return predict
