"""The encoder on a GPU, beside transformers' Trainer and pipeline: `python -m benchmarks.gpu`.

It uses random weights of BERT-base's shape and made-up texts, so it needs only torch, transformers and accelerate.
It also checks that training learns, that it survives running out of memory, and that a CPU predicts the same.
"""

import argparse
import gc
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks import encoder_peers as peers
from benchmarks.timing import report, timed
from workbench.arrays import Floats, Ints
from workbench.models.encoder.device import Device
from workbench.models.encoder.network import Network
from workbench.models.encoder.tuning import Plan, tune

_WORDS, _BATCH = 30_000, 16


def save_encoder(folder: Path) -> None:
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{number}" for number in range(_WORDS))]
    transformers.BertTokenizer({name: place for place, name in enumerate(names)}).save_pretrained(folder)
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(names))).save_pretrained(folder)


def make_texts(rows: int, seed: int) -> tuple[list[str], Ints]:
    """As long as GermEval's comments, about 45 tokens with a long tail. One word in ten gives the label away."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=rows)
    texts = []
    for label, length in zip(labels, random.lognormal(3.3, 0.95, rows).astype(int) + 2, strict=True):
        words = np.where(np.arange(length) % 10, random.integers(2, _WORDS, length), label)
        texts.append(" ".join(f"w{word}" for word in words))
    return texts, labels


def own_training(folder: Path, texts: list[str], labels: Ints, epochs: int, batch: int = _BATCH) -> Network:
    network = Network.load(str(folder), 2, peers.MAX_TOKENS, Device.choose())
    tune(network, texts, [np.eye(2)[labels]], Plan(epochs, 6e-5, batch, 0))
    torch.cuda.synchronize()
    return network


def peer_training(folder: Path, texts: list[str], labels: Ints, epochs: int) -> tuple[Any, Any]:
    return peers.trainer(str(folder), texts, labels, num_train_epochs=epochs, **peers.tuned_arguments(_BATCH))


def margins(network: Network, texts: list[str]) -> Floats:
    return np.diff(network.predict(network.tokenize(texts)).logits)[:, 0]


def check_moving_to_a_cpu(folder: Path) -> None:
    # A random head, since a tuned one is so sure of every text that rounding could not show.
    network, texts = Network.load(str(folder), 2, peers.MAX_TOKENS, Device.choose()), make_texts(200, seed=4)[0]
    torch.nn.init.normal_(network.head.weight, std=0.2)
    network.save(folder / "moved")
    on_cpu = margins(Network.restore(folder / "moved", peers.MAX_TOKENS, Device("cpu", bf16=False)), texts)
    gap = abs(on_cpu - margins(network, texts)).max()
    print(f"On the CPU, log-odds with a spread of {on_cpu.std():.2f} differ by at most {gap:.4f}.", flush=True)


def check_running_out_of_memory(folder: Path) -> None:
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_accumulated_memory_stats()
    allowed = torch.cuda.memory_reserved() + 2e9
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties().total_memory)
    held_out, labels = make_texts(2000, seed=2)
    right = (margins(own_training(folder, *make_texts(3200, seed=3), epochs=2, batch=64), held_out) > 0) == labels
    shortages = torch.cuda.memory_stats()["num_ooms"]
    print(f"Within 2 GB and at batch 64, memory ran out {shortages} times, and training reached {right.mean():.1%}.")


def compare_speed(folder: Path, rows: int, epochs: int, predictions: int) -> None:
    (texts, labels), (new_texts, new_labels) = make_texts(rows, seed=0), make_texts(predictions, seed=1)
    for warm_up in (own_training, peer_training):
        warm_up(folder, texts[:32], labels[:32], 1)
    own, network = timed(lambda: own_training(folder, texts, labels, epochs))
    peer, (model, tokenizer) = timed(lambda: peer_training(folder, texts, labels, epochs))
    report(f"Fine-tuning, {epochs} × {rows:,} rows", own, "Trainer, length grouping", peer)

    pipeline = peers.pipeline(model.bfloat16() if network.device.bf16 else model, tokenizer, batch=256)
    margins(network, texts[:32])
    pipeline(texts[:32])
    own, predicted = timed(lambda: margins(network, new_texts))
    peer, _ = timed(lambda: pipeline(sorted(new_texts, key=len)))
    report(f"Prediction with per-token terms, {predictions:,} rows", own, "The pipeline, sorted", peer)
    print(f"The tuned encoder gets {((predicted > 0) == new_labels).mean():.1%} of new texts right.", flush=True)


def main(rows: int, epochs: int, predictions: int) -> None:
    if not torch.cuda.is_available():
        raise SystemExit("This machine has no CUDA device. `python -m benchmarks.encoder` measures the CPU.")
    print(f"{torch.cuda.get_device_name()}: {Device.choose()}", flush=True)
    with tempfile.TemporaryDirectory() as name:
        save_encoder(folder := Path(name))
        check_moving_to_a_cpu(folder)
        compare_speed(folder, rows, epochs, predictions)
        check_running_out_of_memory(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"--rows": 3244, "--epochs": 3, "--predictions": 50_000}.items():
        parser.add_argument(option, type=int, default=default)
    main(**vars(parser.parse_args()))
