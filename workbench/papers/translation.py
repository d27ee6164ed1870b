"""Machine translation, sentence by sentence, kept on disk."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import regex
import torch
import transformers

from workbench.files import digest
from workbench.models.encoder.device import Device
from workbench.papers.choices import way_out
from workbench.progress import Progress, silent
from workbench.text.hub import load_pretrained
from workbench.text.score_cache import ScoreCache

_SENTENCE_GAP = regex.compile(r"(?<=\w\w\w[.!?]+)\s+|\s*\n\s*")  # given more than one, models drop sentences
_SENTENCES_PER_PASS = 32
_MOST_TOKENS = 128
_NAMES = {"de": "German", "en": "English", "es": "Spanish", "fr": "French", "it": "Italian", "nl": "Dutch"}


@dataclass(frozen=True)
class Translator:
    source: str
    """A hub name or a folder."""
    languages: tuple[str, str]
    device: Device
    cache: Path | None = None
    version: str = ""

    def translate(self, texts: list[str], progress: Progress = silent) -> list[str]:
        pieces = [[piece for piece in _SENTENCE_GAP.split(text) if piece.strip()] for text in texts]
        sentences = sorted(dict.fromkeys(piece for own in pieces for piece in own), key=len)
        cache = ScoreCache(self.cache / f"{digest(self.version, *self.languages)}.sqlite" if self.cache else None)
        known: dict[str, bytes] = {}
        for start in range(0, len(sentences), _SENTENCES_PER_PASS):
            progress(f"Translating from {' to '.join(self.languages)}", start, len(sentences))
            wanted = sentences[start : start + _SENTENCES_PER_PASS]
            known |= cache.get(wanted)
            if new := [sentence for sentence in wanted if sentence not in known]:
                made = {sentence: own.encode() for sentence, own in zip(new, self._translated(new), strict=True)}
                cache.put(made)
                known |= made
        progress(f"Translating from {' to '.join(self.languages)}", len(sentences), len(sentences))
        return [" ".join(known[piece].decode() for piece in own).strip() for own in pieces]

    def save(self, folder: Path) -> None:
        for part in self._loaded:
            part.save_pretrained(folder)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model, tokenizer = load_pretrained(self.source, transformers.AutoModelForSeq2SeqLM, way_out("translator"))
        return model.eval().to(self.device.name), tokenizer

    @torch.inference_mode()
    def _translated(self, sentences: list[str]) -> list[str]:
        (model, tokenizer), options = self._loaded, {}
        if "t5" in model.config.model_type:
            names = " to ".join(_NAMES.get(language, language) for language in self.languages)
            sentences = [f"translate {names}: {sentence}" for sentence in sentences]
        elif self.languages[0] in getattr(tokenizer, "lang_code_to_id", ()):  # one model for all pairs
            tokenizer.src_lang = self.languages[0]
            options["forced_bos_token_id"] = tokenizer.lang_code_to_id[self.languages[1]]
        inputs = tokenizer(sentences, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        written = model.generate(
            **{key: inputs[key].to(self.device.name) for key in ("input_ids", "attention_mask")},
            max_new_tokens=int(1.5 * inputs["input_ids"].shape[1]) + 4,
            num_beams=1,
            do_sample=False,
            **options,
        )
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))
