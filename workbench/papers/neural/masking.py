"""Adapts an encoder to some texts by having it guess masked tokens."""

from typing import Any

import numpy as np
import torch
import transformers

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.models.encoder.network import Network
from workbench.models.encoder.tuning import Plan, encoder_groups
from workbench.papers.neural.descent import descend, staged
from workbench.progress import Progress
from workbench.text.hub import load_pretrained

_GUESSED = 0.15


def adapt(network: Network, source: str, texts: list[str], plan: Plan, progress: Progress) -> None:
    """`source` gives the pretrained head that guesses. Of the guessed tokens, BERT's makers masked 8 in 10."""
    tokenizer, device, sequences = network.tokenizer, network.device, network.tokenize(texts)
    if tokenizer.mask_token_id is None:
        raise WorkbenchError(f'the encoder "{source}" has no mask token. Remove the stage that learns from texts.')
    model, _ = load_pretrained(source, transformers.AutoModelForMaskedLM, attention_probs_dropout_prob=0.0)
    setattr(model, model.base_model_prefix, network.encoder)
    model.to(device.name).tie_weights()
    special = torch.tensor(tokenizer.all_special_ids, device=device.name)

    def loss(rows: Ints) -> torch.Tensor:
        ids, real = network.batch(sequences, *sequences.padded(rows, int(np.max(sequences.lengths[rows]))))
        lot = torch.rand(ids.shape, device=ids.device) / _GUESSED
        guessed = (lot < 1) & real & ~torch.isin(ids, special)
        shown = torch.where(guessed & (lot < 0.9), torch.randint_like(ids, len(tokenizer)), ids)
        shown = shown.masked_fill(guessed & (lot < 0.8), tokenizer.mask_token_id)

        def only_guessed(_: Any, __: Any, output: Any) -> None:  # the head is as costly as several layers
            output.last_hidden_state = output.last_hidden_state[guessed][None]

        with network.encoder.register_forward_hook(only_guessed), device.autocast(training=True):
            logits = model(input_ids=shown, attention_mask=real).logits[0]
        total = torch.nn.functional.cross_entropy(logits.float(), ids[guessed], reduction="sum")
        return total * len(rows) / guessed.sum().clamp(min=1)

    groups = encoder_groups(network.encoder, [])
    inside = set(network.encoder.parameters())
    groups.setdefault(1.0, []).extend(parameter for parameter in model.parameters() if parameter not in inside)
    descend(model, groups, sequences, loss, plan, device, staged(progress, "Guessing masked words", device))
