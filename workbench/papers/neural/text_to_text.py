"""A model that answers in words. A label's logit is the log-likelihood of writing "task: label" about the text."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
import transformers

from workbench.arrays import Ints
from workbench.config import Task
from workbench.models.encoder.batches import Sequences
from workbench.papers.choices import way_out
from workbench.papers.neural.descent import Groups, inner_groups
from workbench.papers.neural.kinds import TextToTextKind
from workbench.papers.neural.learner import Learner, Prepared
from workbench.papers.shelf import Shelf
from workbench.papers.steps import cleaned
from workbench.papers.stream import Stream
from workbench.progress import Progress, silent
from workbench.text.hub import load_pretrained

_PADDING = -100  # as transformers marks it in labels
_ANSWERS_PER_PASS = 128  # each has logits for the whole vocabulary


class TextToText(Learner):
    learning_rate = 3e-4

    def __init__(self, kind: TextToTextKind, tasks: list[Task], shelf: Shelf, source: str) -> None:
        super().__init__(tasks, shelf)
        self._steps = kind.text
        self.model, self._tokenizer = load_pretrained(
            source, transformers.AutoModelForSeq2SeqLM, way_out("text_to_text")
        )
        self.model.to(self.device.name)
        # The number tells labels apart that the vocabulary cannot spell.
        answers = [f"{task.name}: {label} {at}" for task in tasks for at, label in enumerate(task.labels)]
        written = self._tokenizer(text_target=answers, padding=True, return_tensors="pt")
        self._answers = written["input_ids"].masked_fill(written["attention_mask"] == 0, _PADDING).to(self.device.name)

    def prepare(self, texts: list[str], progress: Progress = silent) -> Prepared:
        texts = cleaned(texts, self._steps, self.shelf, progress)
        sequences = Sequences.of(texts, self._tokenizer, self.shelf.settings.bert.max_tokens)
        return Prepared(Stream.of_tokens(sequences), np.empty((len(texts), 0)))

    def forward(self, prepared: Prepared, rows: Ints) -> torch.Tensor:
        size = max(_ANSWERS_PER_PASS // len(self._answers), 1)
        sequences = prepared.stream.sequences
        return torch.cat([self._logits(sequences, rows[at : at + size]) for at in range(0, len(rows), size)])

    def groups(self) -> Groups:
        return inner_groups(self.model)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _logits(self, sequences: Sequences, rows: Ints) -> torch.Tensor:
        places, real = sequences.padded(rows, int(sequences.lengths[rows].max()))
        ids, mask = self.device.tensor(sequences.ids[places].astype(np.int64)), self.device.tensor(real)
        answers = self._answers.repeat(len(rows), 1)
        # T5 overflows in fp16, and bf16 is too coarse for the difference of two large log-likelihoods.
        with self.device.autocast(training=True) if self.training else nullcontext():
            states = self.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
            logits = self.model(
                encoder_outputs=(states.repeat_interleave(len(self._answers), 0),),
                attention_mask=mask.repeat_interleave(len(self._answers), 0),
                decoder_input_ids=self.model.prepare_decoder_input_ids_from_labels(labels=answers),
                use_cache=False,
            ).logits
        losses = torch.nn.functional.cross_entropy(logits.float().flatten(0, 1), answers.flatten(), reduction="none")
        return -losses.view(len(rows), len(self._answers), -1).sum(2)
