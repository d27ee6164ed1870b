"""The network, and its predictions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from workbench.arrays import Floats, Ints, Mask
from workbench.models.encoder import int8
from workbench.models.encoder.batches import Sequences
from workbench.models.encoder.device import Device
from workbench.progress import Progress, silent
from workbench.text.hub import load_pretrained

_HEAD_FILE = "head.safetensors"


@dataclass(frozen=True)
class Output:
    logits: Floats
    terms: Floats
    """What each token of the stream adds to its text's logits."""


class Network(torch.nn.Module):
    """A linear head on the mean of the token states, so a logit is exactly a sum of per-token terms."""

    def __init__(self, encoder: Any, tokenizer: Any, outputs: int, max_tokens: int, device: Device) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.device = encoder, tokenizer, device
        self.head = torch.nn.Linear(encoder.config.hidden_size, outputs)
        torch.nn.init.zeros_(self.head.weight)
        torch.nn.init.zeros_(self.head.bias)
        # RoBERTa keeps two of its positions for padding.
        self.max_tokens = min(max_tokens, getattr(encoder.config, "max_position_embeddings", max_tokens + 2) - 2)
        if device.name == "cpu" and device.bf16:  # there, torch's fused attention is slower than plain products
            encoder.set_attn_implementation("eager")
        self.to(device.name)

    @classmethod
    def load(cls, source: str, outputs: int, max_tokens: int, device: Device, layers: int | None = None) -> Self:
        """A pretrained encoder, or its lowest `layers`, with a new head."""
        # Dropout inside attention rules out the fused kernel on a CPU.
        encoder, tokenizer = load_pretrained(
            source, layers=layers, attention_probs_dropout_prob=0.0, attention_dropout=0.0
        )
        return cls(encoder, tokenizer, outputs, max_tokens, device)

    @classmethod
    def restore(cls, folder: Path, max_tokens: int, device: Device) -> Self:
        head = load_file(folder / _HEAD_FILE)
        network = cls.load(str(folder), len(head["bias"]), max_tokens, device)
        network.head.load_state_dict(head)
        return network

    def save(self, folder: Path) -> None:
        try:
            self.encoder.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            save_file(self.head.state_dict(), folder / _HEAD_FILE)
        except Exception as error:  # the Rust writers report a full disk in types of their own
            raise OSError(str(error)) from error

    def quantise(self) -> None:
        """From now on predicts in 8-bit integers, if it is on a CPU that has kernels for them."""
        if self.device.name == "cpu" and int8.AVAILABLE:
            int8.quantise(self.encoder)
            self.encoder.set_attn_implementation(None)  # the library's choice, which is faster in fp32
            self.device = Device("cpu", bf16=False, int8=True)

    def tokenize(self, texts: list[str]) -> Sequences:
        return Sequences.of(texts, self.tokenizer, self.max_tokens)

    def batch(self, sequences: Sequences, places: Ints, real: Mask) -> tuple[torch.Tensor, torch.Tensor]:
        ids = np.where(real, sequences.ids[places], self.tokenizer.pad_token_id or 0)
        return self.device.tensor(ids.astype(np.int64)), self.device.tensor(real)

    def forward(self, ids: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=ids, attention_mask=real).last_hidden_state
        with torch.autocast(self.device.name, enabled=False):
            terms: torch.Tensor = self.head(states.float())
        return terms * (real / real.sum(1, keepdim=True).clamp(min=1)).unsqueeze(-1)

    def predict(self, sequences: Sequences, progress: Progress = silent) -> Output:
        self.eval()
        return self.device.within_memory(lambda divisor: self._predict(sequences, divisor, progress))

    @torch.inference_mode()
    def _predict(self, sequences: Sequences, divisor: int, progress: Progress) -> Output:
        passes, done = [], 0
        for rows in sequences.passes(np.flatnonzero(sequences.lengths), self.device.tokens_per_pass // divisor):
            places, real = sequences.padded(rows, self.device.width(sequences.lengths[rows[0]], self.max_tokens))
            with self.device.autocast(training=False):
                passes.append((rows, places, real, self(*self.batch(sequences, places, real))))
            done += int(real.sum())
            progress(f"Reading with BERT ({self.device})", done, len(sequences.ids))
        logits = np.zeros((len(sequences.lengths), self.head.out_features), np.float32)
        terms = np.zeros((len(sequences.ids), self.head.out_features), np.float32)
        for rows, places, real, result in passes:  # fetched last, so that a GPU never waits for the host
            fetched = result.cpu().numpy()
            logits[rows], terms[places[real]] = fetched.sum(1), fetched[real]
        return Output(logits, terms)
