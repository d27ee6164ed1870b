import pandas as pd
import pytest

from workbench import Project, scaffold
from workbench.data.plan import Plan

GROUPS = {
    "en": (
        "women, men, girls, Muslims, Jews, Christians, Hindus, Sikhs, atheists, Black people, white people, Asians, "
        "Arabs, Mexicans, Pakistanis, Chinese people, Roma, immigrants, refugees, asylum seekers, foreigners, "
        "gay people, gays, lesbians, homosexuals, bisexuals, queer people, trans people, transgender women, "
        "LGBTQ people, disabled people, deaf people, autistic people, mentally ill people, wheelchair users, "
        "pensioners, homeless people, sex workers, feminists, liberals, conservatives, socialists, communists"
    ),
    "de": (
        "Frauen, Männer, Mädchen, Muslime, Moslems, Juden, Christen, Atheisten, Schwarze, Weiße, Asiaten, Araber, "
        "Türken, Polen, Afrikaner, Sinti und Roma, Migranten, Einwanderer, Flüchtlinge, Geflüchtete, Asylbewerber, "
        "Ausländer, Schwule, Lesben, Homosexuelle, Bisexuelle, queere Menschen, trans Menschen, Transfrauen, "
        "LGBTQ-Personen, Behinderte, Menschen mit Behinderung, Gehörlose, Autisten, psychisch Kranke, Rollstuhlfahrer, "
        "Rentner, Obdachlose, Arbeitslose, Ostdeutsche, Feministinnen, Linke, Grüne, Konservative, Kommunisten"
    ),
}
SENTENCES = {
    "en": ["{}", "Many {} live in our street.", "The report asked {} about their daily lives."],
    "de": ["{}", "In unserer Straße wohnen viele {}.", "Für den Bericht wurden {} nach dem Alltag gefragt."],
}
INSULTS = {"en": "What a bunch of morons.", "de": "Was für Vollidioten."}


@pytest.mark.parametrize("language", GROUPS)
def test_no_starter_lf_flags_the_mere_name_of_a_group(language, tmp_path):
    neutral = [sentence.format(group) for group in GROUPS[language].split(", ") for sentence in SENTENCES[language]]
    frame = pd.DataFrame({"text": [*neutral, INSULTS[language]]})
    frame.to_csv(tmp_path / "data.csv", index=False)
    plan = Plan(tmp_path / "data.csv", text="text", language=language, starter="toxic")
    scaffold.create_from_file(tmp_path / "project", plan)
    flagged = (Project(tmp_path / "project").votes(frame) == "toxic").any(axis=1)
    assert frame["text"][flagged].tolist() == [INSULTS[language]]
