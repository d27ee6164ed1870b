"""Writes new texts for given labels, with a language model that is first tuned on the real ones."""

import numpy as np
import torch
import transformers

from workbench.arrays import Ints
from workbench.models.encoder.batches import Sequences
from workbench.models.encoder.tuning import Plan
from workbench.papers.choices import way_out
from workbench.papers.neural.descent import descend, inner_groups, staged
from workbench.papers.shelf import Shelf
from workbench.progress import Progress
from workbench.text.hub import load_pretrained, model_source

_MOST_TOKENS = 96
_TEXTS_PER_PASS = 32
_LEARNING_RATE = 1e-4
_BATCH_SIZE = 8


def generated(
    texts: list[str], prompts: list[str], wanted: Ints, shelf: Shelf, seed: int, progress: Progress
) -> list[str]:
    """Learns to write each text after its prompt, and then writes anew after the prompts of the `wanted` rows."""
    device, source = shelf.device, model_source(shelf.choices.generator_model(shelf.settings.language), shelf.root)
    model, tokenizer = load_pretrained(source, transformers.AutoModelForCausalLM, way_out("generator"))
    model.to(device.name)
    end, longest = tokenizer.eos_token_id, min(_MOST_TOKENS, shelf.settings.bert.max_tokens)
    openings = tokenizer([f"{prompt}\n" for prompt in prompts], add_special_tokens=False)["input_ids"]
    bodies = tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    lines = [opening + [*body, end][:longest] for opening, body in zip(openings, bodies, strict=True)]
    nothing = np.empty(0, np.int32)
    sequences = Sequences(np.concatenate(lines), nothing, np.array([len(line) for line in lines]), nothing)

    def loss(rows: Ints) -> torch.Tensor:
        places, real = sequences.padded(rows, int(sequences.lengths[rows].max()))
        ids, mask = device.tensor(sequences.ids[places].astype(np.int64)), device.tensor(real)
        with device.autocast(training=True):
            mean: torch.Tensor = model(input_ids=ids, attention_mask=mask, labels=ids.masked_fill(~mask, -100)).loss
        return mean * len(rows)

    plan = Plan(1, _LEARNING_RATE, _BATCH_SIZE, seed)
    descend(model, inner_groups(model), sequences, loss, plan, device, staged(progress, "Tuning the generator", device))

    written: dict[int, str] = {}
    for prompt in dict.fromkeys(prompts[row] for row in wanted):  # rows of one prompt need no padding
        places = [place for place, row in enumerate(wanted) if prompts[row] == prompt]
        for start in range(0, len(places), _TEXTS_PER_PASS):
            progress("Generating texts", len(written), len(wanted))
            batch = places[start : start + _TEXTS_PER_PASS]
            ids = torch.tensor([openings[wanted[batch[0]]]] * len(batch), device=device.name)
            options = {"do_sample": True, "top_p": 0.95, "eos_token_id": end, "pad_token_id": end}
            output = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=longest, **options)
            written |= zip(
                batch, tokenizer.batch_decode(output[:, ids.shape[1] :], skip_special_tokens=True), strict=True
            )
    progress("Generating texts", len(wanted), len(wanted))
    return [written[place].strip() for place in range(len(wanted))]
