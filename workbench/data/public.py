"""Public data sets, as their makers publish them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

lazy import pooch

from workbench.data.notes import note
from workbench.errors import WorkbenchError
from workbench.files import file_digest
from workbench.wording import quoted

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class PublishedFiles:
    credit: str
    home: str
    """The address of the files' folder, at a fixed commit."""
    checksums: dict[str, str]
    """The SHA-256 of each file, by name."""

    def fetch(self, target: Path, source: Path | None = None) -> None:
        """Puts the files into `target`: from the folder `source`, or else from their home."""
        target.mkdir(parents=True, exist_ok=True)
        for name in self.checksums:
            if source:
                self._copy(name, source, target)
            else:
                self._download(name, target)

    def _copy(self, name: str, source: Path, target: Path) -> None:
        found = source / name if (source / name).is_file() else next(source.glob(f"*/{name}"), None)
        if found is None:
            raise WorkbenchError(
                f'{source} has no "{name}". Name the folder that holds {quoted(self.checksums, "and")}.'
            )
        if file_digest(found) != self.checksums[name]:  # no reason to refuse: git may have changed its line ends
            note(f"{found} differs from the published file, so scores may differ from published ones.")
        shutil.copyfile(found, target / name)

    def _download(self, name: str, target: Path) -> None:
        pooch.get_logger().setLevel("WARNING")
        url = f"{self.home}/{name}"
        remedy = f"Try again, or get {quoted(self.checksums, 'and')} another way and name their folder with --from."
        try:
            pooch.retrieve(url, f"sha256:{self.checksums[name]}", fname=name, path=target)
        except OSError as error:
            raise WorkbenchError(f"{url} cannot be downloaded ({type(error).__name__}). {remedy}") from error
        except ValueError as error:
            raise WorkbenchError(f"{url} does not have the checksum of the published file. {remedy}") from error


@dataclass(frozen=True)
class PublicSet(PublishedFiles):
    """A set that a project can start from."""

    settings: str
    """The project's `workbench.toml`, from `language` on."""


PUBLIC_SETS = {
    "germeval2021": PublicSet(
        credit="GermEval 2021, made and labelled by Risch, Stoll, Wilms and Wiegand (2021). It states no licence.",
        home=f"{_GITHUB}/germeval2021toxic/SharedTask/fa5dca397aed0556703dd9550ac7380b9e6c3297/Data%20Sets",
        checksums={
            "GermEval21_TrainData.csv": "4ffb1f9a499193d499192c8614add7ccef7ff02b835c256925bc319ba16358e3",
            "GermEval21_TestData.csv": "3831535f1bdd95ad61929976a267fe274c15e7486aad564279ebd5de9e4df89f",
        },
        settings="""\
language = "de"

[data]
train = "data/GermEval21_TrainData.csv"
test = "data/GermEval21_TestData.csv"
text = "comment_text"
id = "comment_id"

[tasks.toxic]
column = "Sub1_Toxic"
labels = { ok = "0", toxic = "1" }

[tasks.engaging]
column = "Sub2_Engaging"
labels = { other = "0", engaging = "1" }

[tasks.fact]
column = "Sub3_FactClaiming"
labels = { other = "0", fact = "1" }
""",
    ),
    "germeval2018": PublicSet(
        credit="GermEval 2018, made and labelled by Wiegand, Siegel and Ruppenhofer (2018). CC BY 4.0.",
        home=f"{_GITHUB}/uds-lsv/GermEval-2018-Data/9877472d39523effd54cd079b4c61157ed141508",
        checksums={
            "germeval2018.training.txt": "0f88c63a344e1ab69c5407aa539d1612cd82a96b51ebd6bd613dc70ff9fef03e",
            "germeval2018.test.txt": "45f31510b305d080a933d4087b8d34f7a5e4087141718955b90357ca730074f2",
        },
        settings="""\
language = "de"

[data]
train = "data/germeval2018.training.txt"
test = "data/germeval2018.test.txt"
columns = ["text", "coarse", "-"] # "-" leaves out the finer labels, which would give the gold labels away
text = "text"

[tasks.toxic]
column = "coarse"
labels = { ok = "OTHER", toxic = "OFFENSE" }
""",
    ),
}

HATECHECK = {
    "en": PublishedFiles(
        credit="HateCheck, made and labelled by Röttger et al. (2021). CC BY 4.0.",
        home=f"{_GITHUB}/paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612",
        checksums={"test_suite_cases.csv": "ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf"},
    ),
    "de": PublishedFiles(
        credit="Multilingual HateCheck, made and labelled by Röttger et al. (2022). CC BY 4.0.",
        home=f"{_GITHUB}/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0"
        "/MHC%20Final%20Cases",
        checksums={
            "hatecheck_cases_final_german.csv": "ecdef4611b877120d0a8feec9c0cd0dfc1efec7ead4bbd62eaf32f6cc80d2ee0"
        },
    ),
}


def public_set(name: str) -> PublicSet:
    if name not in PUBLIC_SETS:
        raise WorkbenchError(f'"{name}" is not a known data set. Use {quoted(PUBLIC_SETS)}.')
    return PUBLIC_SETS[name]
