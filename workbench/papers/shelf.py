"""The pretrained parts that a run's members share: each is loaded once, and stored once in the run."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

from workbench.config import SETTINGS_FILE, ByLanguage, Settings
from workbench.files import digest
from workbench.models.member import Lesson
from workbench.papers.choices import Choices
from workbench.papers.steps import Step, cleaned
from workbench.papers.vectors import WordVectors
from workbench.text.scoring import Scorer
from workbench.workspace import CACHE_FOLDER
lazy from workbench.models.encoder.device import Device
lazy from workbench.models.encoder.network import Network
lazy from workbench.papers.frozen import FrozenEncoder
lazy from workbench.papers.translation import Translator

_FOLDER = "pretrained"
_OF_RUNS: WeakValueDictionary[Path, Shelf] = WeakValueDictionary()


class Shelf:
    """In training, `root` is the project and `train` its texts. For a stored run, `root` is the run's folder."""

    def __init__(self, root: Path, settings: Settings, train: Sequence[str] = ()) -> None:
        self.root, self.settings, self.train = root, settings, list(train)
        self._stored = not train
        self._parts: dict[str, Any] = {}
        self._results: dict[str, Any] = {}

    @staticmethod
    def for_lesson(lesson: Lesson) -> Shelf:
        if "shelf" not in lesson.shared:
            lesson.shared["shelf"] = Shelf(lesson.root, lesson.settings, lesson.texts.normal.to_list())
        return cast(Shelf, lesson.shared["shelf"])

    @staticmethod
    def for_member(folder: Path, settings: Settings) -> Shelf:
        run = _run_of(folder)
        return _OF_RUNS.setdefault(run, Shelf(run, settings))

    def save(self, member_folder: Path) -> None:
        folder = _run_of(member_folder) / _FOLDER
        for name, part in self._parts.items():
            if not (folder / name).exists():
                folder.mkdir(exist_ok=True)
                part.save(folder / name)

    @cached_property
    def choices(self) -> Choices:
        return Choices.load(self.root)

    @cached_property
    def device(self) -> Device:
        wanted = self.settings.bert.device
        # A run may have come from a machine with other hardware.
        return Device.choose("auto" if self._stored and wanted != "cpu" else wanted)

    def once[T](self, key: str, work: Callable[..., T], *arguments: Any) -> T:
        if key not in self._results:
            self._results[key] = work(*arguments)
        return cast(T, self._results[key])

    def cleaned_train(self, steps: Sequence[Step]) -> list[str]:
        return self.once(repr(steps), cleaned, self.train, steps, self)

    def encoder(self, wanted: ByLanguage | None) -> FrozenEncoder:
        name, tokens = self.settings.encoder(wanted), self.settings.bert.max_tokens

        def make() -> FrozenEncoder:
            model = Scorer.of(name, self.root)
            network = Network.load(model.source, 1, tokens, self.device)
            return FrozenEncoder(network, self.root / CACHE_FOLDER / "encodings", model.version)

        return self._part(
            f"encoder-{digest(name)[:8]}",
            make,
            lambda folder: FrozenEncoder(Network.restore(folder, tokens, self.device)),
        )

    def vectors(self, steps: Sequence[Step], dimensions: int) -> WordVectors:
        def make() -> WordVectors:
            if self.choices.vectors:
                return WordVectors.read(self.root / Path(self.choices.vectors).expanduser())
            return WordVectors.learn(self.cleaned_train(steps), dimensions)

        spelled = (step if isinstance(step, str) else step.model_dump_json() for step in steps)
        return self._part(f"vectors-{digest(str(dimensions), *spelled)[:8]}", make, WordVectors.load)

    def translator(self) -> Translator:
        """Into English, for members that read translations."""
        languages = self.settings.language, "en"
        return self._part(
            "translator",
            lambda: self.passing_translator(*languages),
            lambda folder: Translator(str(folder), languages, self.device),
        )

    def passing_translator(self, source: str, target: str) -> Translator:
        """One that only training needs, so the run does not store it."""
        model = Scorer.of(self.choices.translator_model(source, target), self.root)
        cache = self.root / CACHE_FOLDER / "translations"
        return Translator(model.source, (source, target), self.device, cache, model.version)

    def _part[T](self, name: str, make: Callable[[], T], load: Callable[[Path], T]) -> T:
        if name not in self._parts:
            self._parts[name] = load(self.root / _FOLDER / name) if self._stored else make()
        return cast(T, self._parts[name])


def _run_of(member_folder: Path) -> Path:
    return next(folder for folder in member_folder.parents if (folder / SETTINGS_FILE).is_file())
