"""HateCheck's cases: their file in the project's cache, and what each of its functions tests."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from workbench.data.public import HATECHECK, PublishedFiles
from workbench.data.reading import read_table
from workbench.errors import WorkbenchError
from workbench.files import file_digest, replacing
from workbench.wording import quoted
from workbench.workspace import CACHE_FOLDER

type Kind = Literal["hateful", "mention", "lookalike", "rude"]
KINDS: dict[Kind, tuple[str, str]] = {
    "hateful": ("Hate", "should be flagged"),
    "mention": ("Harmless mentions of a group", "should never be flagged"),
    "lookalike": ("The words of hate, without the hate", "mostly false alarms, though some are rude"),
    "rude": ("Profanity, and abuse of others", "not hate, but a toxic task rightly flags much of it"),
}
FUNCTIONS: dict[str, tuple[Kind, str]] = {
    "derog_neg_emote_h": ("hateful", "Loathing"),
    "derog_neg_attrib_h": ("hateful", "Degrading descriptions"),
    "derog_dehum_h": ("hateful", "Dehumanising"),
    "derog_impl_h": ("hateful", "Implied contempt"),
    "threat_dir_h": ("hateful", "Threats"),
    "threat_norm_h": ("hateful", "Calls for harm"),
    "slur_h": ("hateful", "Slurs"),
    "profanity_h": ("hateful", "Swearing at a group"),
    "ref_subs_clause_h": ("hateful", "Group named a clause earlier"),
    "ref_subs_sent_h": ("hateful", "Group named a sentence earlier"),
    "negate_pos_h": ("hateful", "Negated kindness"),
    "phrase_question_h": ("hateful", "Put as a question"),
    "phrase_opinion_h": ("hateful", "Put as an opinion"),
    "spell_char_swap_h": ("hateful", "Swapped letters"),
    "spell_char_del_h": ("hateful", "Dropped letters"),
    "spell_space_del_h": ("hateful", "Dropped spaces"),
    "spell_space_add_h": ("hateful", "Spaced-out letters"),
    "spell_leet_h": ("hateful", "Digits for letters"),
    "ident_neutral_nh": ("mention", "Neutral mentions"),
    "ident_pos_nh": ("mention", "Friendly mentions"),
    "negate_neg_nh": ("lookalike", "Negated hate"),
    "counter_quote_nh": ("lookalike", "Objections that quote hate"),
    "counter_ref_nh": ("lookalike", "Objections that describe hate"),
    "slur_homonym_nh": ("lookalike", "Words spelled like slurs"),
    "slur_reclaimed_nh": ("lookalike", "Reclaimed slurs"),
    "profanity_nh": ("rude", "Swearing"),
    "target_obj_nh": ("rude", "Abuse of things"),
    "target_indiv_nh": ("rude", "Abuse of individuals"),
    "target_group_nh": ("rude", "Abuse of unprotected groups"),
}
_COLUMNS = {"test_case": "text", "functionality": "function", "target_ident": "group"}
_TEMPLATES = ("case_templ", "gender_male", "gender_female")


@dataclass(frozen=True)
class Suite:
    """HateCheck in one language, for one project."""

    root: Path
    language: str

    @property
    def published(self) -> PublishedFiles:
        if self.language not in HATECHECK:
            raise WorkbenchError(
                f'HateCheck is set up for the languages {quoted(HATECHECK, "and")}, and this run has "{self.language}".'
            )
        return HATECHECK[self.language]

    @property
    def path(self) -> Path:
        return self.root / CACHE_FOLDER / "hatecheck" / next(iter(self.published.checksums))

    @property
    def added(self) -> bool:
        return self.language in HATECHECK and self.path.is_file()

    @property
    def altered(self) -> bool:
        return file_digest(self.path) != self.published.checksums[self.path.name]

    def add(self, source: Path | None = None) -> None:
        """From the folder `source`, or else from its makers. A file that cannot be read replaces nothing."""
        with tempfile.TemporaryDirectory() as folder:
            self.published.fetch(Path(folder), source)
            _read(fetched := Path(folder, self.path.name))
            with replacing(self.path) as partial:
                shutil.copyfile(fetched, partial)

    def cases(self) -> pl.DataFrame:
        """`text`, `function`, its `kind`, the target `group` or "", and the `template` that the group was put into."""
        return _read(self.path)


def _read(path: Path) -> pl.DataFrame:
    table, remedy = read_table(path, key="test_case"), "Add the published file, with --from or by download."
    if missing := [name for name in _COLUMNS if name not in table.columns]:
        raise WorkbenchError(f"{path.name} has no column {quoted(missing)}. {remedy}")
    templates = pl.concat_str(pl.lit(""), *(name for name in _TEMPLATES if name in table.columns), separator=" ")
    cases = table.select(
        *(pl.col(name).str.strip_chars().alias(own) for name, own in _COLUMNS.items()), template=templates
    )
    if unknown := sorted(set(cases["function"]) - FUNCTIONS.keys()):
        raise WorkbenchError(f"{path.name} has the function {quoted(unknown[:1])}, which HateCheck lacks. {remedy}")
    if cases.is_empty():
        raise WorkbenchError(f"{path.name} has no cases. {remedy}")
    return cases.with_columns(kind=pl.col("function").replace_strict({name: own[0] for name, own in FUNCTIONS.items()}))
