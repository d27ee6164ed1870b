"""Runs a pretrained transformer on texts, as a sentence encoder, a classifier or a judge of entailment."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.text.hub import load_pretrained
from workbench.wording import quoted

MAX_TOKENS = 256
_TEXTS_PER_PASS = 16
_WAY_OUT = "With enabled = false the project works without this LF."
_ONE_AT_A_TIME = threading.Lock()  # tokenizers are not safe for threads, and one pass uses all cores


@dataclass(frozen=True)
class Reader:
    source: str
    version: str

    def embeddings(self, texts: list[str]) -> Floats:
        """The mean of each text's token vectors, at length one."""

        def pooled(result: Any, mask: torch.Tensor) -> torch.Tensor:
            return torch.nn.functional.normalize((result.last_hidden_state * mask[..., None]).sum(dim=1))

        return self._read(transformers.AutoModel, texts, None, pooled)

    def probabilities(self, texts: list[str], output: str) -> Floats:
        config = self._classifier_config()
        classes = {name.casefold(): place for place, name in config.id2label.items()}
        if (place := classes.get(output.casefold())) is None:
            raise WorkbenchError(f'the model has no output "{output}". Use {quoted(config.id2label.values())}.')
        logits = self._logits(texts, None)
        independent = len(classes) == 1 or config.problem_type == "multi_label_classification"
        return (logits.sigmoid() if independent else logits.softmax(dim=1))[:, [place]].numpy()

    def entailments(self, texts: list[str], hypothesis: str) -> Floats:
        """Entailment against contradiction, as in the zero-shot pipeline of transformers."""
        names = [name.casefold() for _, name in sorted(self._classifier_config().id2label.items())]
        sides = [
            next((place for place, name in enumerate(names) if name.startswith(starts)), None)
            for starts in (("contra", "not_entail"), ("entail",))
        ]
        if None in sides:
            raise WorkbenchError(
                f"the model judges no hypothesis, since its outputs are {quoted(names, 'and')}. "
                "Name one of them as output, or use a model that was trained on entailment (NLI)."
            )
        return self._logits(texts, hypothesis)[:, sides].softmax(dim=1)[:, 1:].numpy()

    def _classifier_config(self) -> Any:
        with _ONE_AT_A_TIME:
            config = _loaded(self, transformers.AutoModelForSequenceClassification)[0].config
        # Any other model would load too, with a head of random weights.
        if not any(name.endswith("ForSequenceClassification") for name in config.architectures or ()):
            raise WorkbenchError(f'the model "{self.source}" is no text classifier. Name one that is fine-tuned.')
        return config

    def _logits(self, texts: list[str], second: str | None) -> torch.Tensor:
        loader = transformers.AutoModelForSequenceClassification
        return torch.from_numpy(self._read(loader, texts, second, lambda result, _: result.logits))

    def _read(
        self, loader: Any, texts: list[str], second: str | None, answer: Callable[[Any, torch.Tensor], torch.Tensor]
    ) -> Floats:
        order = np.argsort([len(text) for text in texts])  # texts of one length need little padding
        answers = []
        for start in range(0, len(texts), _TEXTS_PER_PASS):
            batch = [texts[place] for place in order[start : start + _TEXTS_PER_PASS]]
            with _ONE_AT_A_TIME, torch.inference_mode():
                model, tokenizer = _loaded(self, loader)
                longest = min(MAX_TOKENS, getattr(model.config, "max_position_embeddings", 10**6) - 2)
                try:
                    inputs = tokenizer(
                        batch,
                        [second] * len(batch) if second else None,
                        padding=True,
                        truncation=True,
                        max_length=longest,
                        split_special_tokens=True,  # "</s>" in a comment is text
                        return_tensors="pt",
                    ).to(model.device)
                    answers.append(answer(model(**inputs), inputs["attention_mask"]).cpu().numpy())
                except (ValueError, RuntimeError, MemoryError) as error:
                    cause = str(error).strip().partition("\n")[0][:200]
                    raise WorkbenchError(
                        f'the model "{self.source}" failed: {cause} Use another or a smaller model. {_WAY_OUT}'
                    ) from error
        return np.vstack(answers)[np.argsort(order)]


@lru_cache(maxsize=2)
def _loaded(reader: Reader, loader: Any) -> tuple[Any, Any]:
    model, tokenizer = load_pretrained(reader.source, loader, _WAY_OUT)
    return model.eval().to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer
