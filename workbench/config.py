"""The settings in `workbench.toml`."""

import math
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)
lazy import tomlkit

from workbench.errors import WorkbenchError
from workbench.files import checked_name, locked, read_text, write_text
from workbench.schema import Schema, read_toml
from workbench.wording import quoted

SETTINGS_FILE = "workbench.toml"
FORMAT = 1
MAX_LABELS = 1000
_FEWEST_STEPS = 100
_MANY_STEPS = 500
_ENCODERS = {"de": "deepset/gbert-base", "en": "FacebookAI/roberta-base", "other": "FacebookAI/xlm-roberta-base"}

type Metric = Literal["macro_f1", "official_f1", "f1", "accuracy"]
SplitName = Literal["train", "dev", "test"]  # get_args does not look into a `type` alias
type Share = Annotated[float, Field(gt=0, lt=1)]
type Paths = Annotated[tuple[str, ...], BeforeValidator(lambda paths: [paths] if isinstance(paths, str) else paths)]
type ByLanguage = str | dict[str, str]
"""A model's name, or a table of them by language code, where "other" stands for the rest."""


def model_for(language: str, wanted: ByLanguage | None, defaults: dict[str, str]) -> str:
    named = wanted.get(language, wanted.get("other")) if isinstance(wanted, dict) else wanted
    return named or defaults.get(language, defaults["other"])


class Layout(Schema):
    """Settles what a data file leaves open. Most files need none of it."""

    columns: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    delimiter: Literal[",", ";", "\t", "|"] | None = None
    quoting: bool | None = None
    encoding: str | None = None
    sheet: str | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            " ".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f'"{encoding}" is no encoding. Use one such as "utf-8" or "windows-1252".') from None
        return encoding


class DataSettings(Layout):
    train: Annotated[Paths, Field(min_length=1)]
    dev: Paths = ()
    test: Paths = ()
    train_labels: Paths = ()
    dev_labels: Paths = ()
    test_labels: Paths = ()
    text: str = "text"
    id: str | None = None
    time: str | None = None
    time_format: str | None = None
    group: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.id and (self.train_labels or self.dev_labels or self.test_labels):
            raise ValueError("labels in a file of their own are joined by id. Name the id column with id.")
        return self


class Bands(Schema):
    """The targets that sort a task's comments into allow, review and hide."""

    precision: Share | None = None
    """At least this share of the hidden comments is flagged."""
    recall: Share | None = None
    """At least this share of the flagged comments is hidden or reviewed."""
    review: Annotated[float, Field(ge=0, lt=1)] | None = None
    """At most this share of all comments is reviewed."""
    flagged: tuple[str, ...] = ()
    """The labels that call for hiding. Of two labels, by default the second."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.precision is None and self.review is None:
            raise ValueError("give a precision target, as in precision = 0.9, or a review budget, as in review = 0.1.")
        if self.recall is not None and self.review is not None:
            raise ValueError("recall and review both decide how much is reviewed. Remove one.")
        return self


class Task(Schema):
    name: str = Field(exclude=True)  # the key of its table
    column: str | None = None
    spellings: dict[str, str] = Field(alias="labels")
    share: dict[str, Share] = Field(default_factory=dict)
    metric: Metric = "macro_f1"
    bands: Bands | None = None

    @property
    def labels(self) -> list[str]:
        return list(self.spellings)

    def index(self, label: str) -> int:
        if label not in self.spellings:
            raise WorkbenchError(
                f'label "{label}" is not a label of the task "{self.name}". Use {quoted(self.labels)}.'
            )
        return self.labels.index(label)

    def flagged(self, bands: Bands) -> list[int]:
        """The labels that the bands would hide."""
        flagged = sorted({self.index(label) for label in bands.flagged}) or ([1] if len(self.labels) == 2 else [])
        if not 0 < len(flagged) < len(self.labels):
            raise WorkbenchError(
                f'the bands of "{self.name}" must say which labels to hide. '
                f"List some, but not all, of {quoted(self.labels, 'and')} under flagged."
            )
        return flagged

    @property
    def expected_shares(self) -> list[float] | None:
        """Each label's expected share of the rows. Labels without one divide the rest."""
        if not self.share:
            return None
        rest = (1 - sum(self.share.values())) / max(len(self.labels) - len(self.share), 1)
        return [self.share.get(label, rest) for label in self.labels]

    @field_validator("spellings", mode="before")
    @classmethod
    def _spell_labels(cls, labels: Any) -> dict[str, str]:
        if not isinstance(labels, list | dict) or not 2 <= len(labels) <= MAX_LABELS:
            raise ValueError(f'give 2 to {MAX_LABELS} labels, as in ["ok", "toxic"] or {{ ok = "0", toxic = "1" }}.')
        pairs = labels.items() if isinstance(labels, dict) else zip(labels, labels, strict=True)
        spellings = {str(label): str(spelling) for label, spelling in pairs}
        if len({spelling.strip().casefold() for spelling in spellings.values()} - {""}) < len(labels):
            raise ValueError("two labels are spelled alike, or one is blank. Give each a spelling of its own.")
        return spellings

    @model_validator(mode="after")
    def _check(self) -> Self:
        checked_name(self.name, "a task")
        if self.name in ("id", "text", "run"):
            raise ValueError(f'exports have a column "{self.name}" already. Give the task another name.')
        for label in self.share:
            self.index(label)
        if (shares := self.expected_shares) and (min(shares) <= 0 or abs(sum(shares) - 1) > 0.02):
            raise ValueError("the shares of all labels must add up to 1. Correct share.")
        if self.bands:
            self.flagged(self.bands)
        return self


class BertSettings(Schema):
    encoder: str | None = None
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat = 6e-5
    batch_size: PositiveInt = 16
    max_tokens: Annotated[int, Field(ge=8)] = 256
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"

    def epochs_for(self, rows: int) -> int:
        """By default three. Large data gets two, and small data up to twelve, or it would get too few steps."""
        steps = max(math.ceil(rows / self.batch_size), 1)
        return self.epochs or (2 if steps > _MANY_STEPS else min(max(_FEWEST_STEPS // steps, 3), 12))


class Settings(Schema):
    format: PositiveInt = FORMAT
    language: str = "en"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    data: DataSettings
    tasks: dict[str, Task] = Field(min_length=1)
    bert: BertSettings = BertSettings()

    @classmethod
    def load(cls, root: Path) -> Self:
        path = root / SETTINGS_FILE
        if not path.is_file():
            raise WorkbenchError(
                f"{root} has no {SETTINGS_FILE}. Make a project with `workbench init DIR`, or name one with -C DIR."
            )
        values = read_toml(path, SETTINGS_FILE)
        if isinstance(version := values.get("format"), int) and version > FORMAT:
            raise WorkbenchError(f"{SETTINGS_FILE}: format {version} is from a newer release. Upgrade the workbench.")
        return cls.parse(values, SETTINGS_FILE)

    @model_validator(mode="after")
    def _distinct_export_columns(self) -> Self:
        owners: dict[str, str] = {}
        for name, task in self.tasks.items():
            band = ["_band"] if task.bands else []
            for suffix in ("", "_reason", "_evidence", *band, *(f"_p_{label}" for label in task.labels)):
                if (other := owners.setdefault(name + suffix, name)) != name:
                    raise ValueError(
                        f'the tasks "{other}" and "{name}" would both export "{name}{suffix}". Rename one.'
                    )
        return self

    def task(self, name: str) -> Task:
        if name not in self.tasks:
            raise WorkbenchError(f'"{name}" is not a task in {SETTINGS_FILE}. Use {quoted(self.tasks)}.')
        return self.tasks[name]

    @property
    def bands(self) -> dict[str, Bands]:
        """Of the tasks that have some. The flagged labels are spelled out, since a run may order its own otherwise."""
        return {
            name: task.bands.model_copy(update={"flagged": tuple(task.labels[at] for at in task.flagged(task.bands))})
            for name, task in self.tasks.items()
            if task.bands
        }

    def encoder(self, wanted: ByLanguage | None = None) -> str:
        """The project's own choice comes before what a recipe wants."""
        return self.bert.encoder or model_for(self.language, wanted, _ENCODERS)

    @property
    def gold_columns(self) -> list[str]:
        return [task.column for task in self.tasks.values() if task.column]

    @model_validator(mode="after")
    def _check(self) -> Self:
        roles = {"text": self.data.text, "id": self.data.id, "time": self.data.time, "group": self.data.group}
        for (role, name), gold in product(roles.items(), self.gold_columns):
            if name and name.strip().casefold() == gold.strip().casefold():
                raise ValueError(f'"{gold}" is the {role} column, so it cannot hold gold labels. Name another column.')
        return self

    @field_validator("language")
    @classmethod
    def _language_code(cls, language: str) -> str:
        code = language.strip().lower().replace("_", "-").partition("-")[0]
        if not (code.isalpha() and 2 <= len(code) <= 3):
            raise ValueError(f'"{language}" is no language code. Use one such as "de" or "en".')
        return code

    @field_validator("tasks", mode="before")
    @classmethod
    def _name_tasks(cls, tasks: Any) -> Any:
        if not isinstance(tasks, dict):
            return tasks
        return {name: task | {"name": name} if isinstance(task, dict) else task for name, task in tasks.items()}


def edit_settings(root: Path, changes: Mapping[tuple[str, ...], object]) -> Settings:
    """Changes keys such as `("data", "text")` and keeps the file's comments. None removes a key."""
    with locked(root, "settings"):
        read_toml(root / SETTINGS_FILE, SETTINGS_FILE)  # for its message on a file that is no TOML
        document = tomlkit.parse(read_text(root / SETTINGS_FILE))
        for (*tables, key), value in changes.items():
            table: Any = document
            for name in tables:
                table = table.setdefault(name, {})
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
        settings = Settings.parse(document.unwrap(), SETTINGS_FILE)
        write_text(root / SETTINGS_FILE, tomlkit.dumps(document))
    return settings
