"""Hand-made cues come out of an archive as they went in, with only the corrected words changed."""

import os
import random

import pytest
from helpers import srt

import earmark

FRENCH = srt(
    (1, 3.5, "- Tu as vu le héron ?\n- Non, c'est une <i>égrette</i> !"),
    (3.6, 5, "[battements d'ailes]"),
    (5.2, 9, "{\\an8}« Restez sur le sentier\ndu vieux moulin »,"),
    (6, 8, '<font color="#00ffff">D\'accord, merci.</font>'),
    (9.1, 10, "a dit le garde."),
    (11, 12, "♪"),
    (12, 13, "..."),
    (20, 22, "<i>... et la marée\nest montée sur le</i>"),
    (22.1, 24, "<i>pré salé […] à 20\u00a0000 pas.</i>"),
)


@pytest.fixture
def stored(tmp_path, save):
    with earmark.Archive(tmp_path / "archive", create=True) as archive:

        def add(text, ending="srt", language="fr"):
            archive.add(save(f"talk.{ending}", text), language)
            return archive

        yield add


def exported(archive, kind="srt"):
    return earmark.render(archive.transcript("talk"), kind)


def entry_with(archive, word):
    return archive.segment(archive.search(word)[0].segment)


def test_corrections_confirmations_and_undoing(stored):
    archive = stored(FRENCH)
    assert exported(archive) == FRENCH
    for word in ("héron", "sentier", "merci"):
        archive.confirm(entry_with(archive, word))
    assert exported(archive) == FRENCH
    expected = FRENCH
    for old, new, changes in (
        ("égrette", "aigrette", ["égrette", "aigrette"]),
        ("merci", "merci beaucoup", ["merci", "merci beaucoup"]),
        ("vieux moulin", "moulin", ["vieux ", ""]),
        ("le pré", "les prés", ["le</i>", "les</i>", "pré", "prés"]),
    ):
        before, correction = expected, archive.replace(archive.replacements(old, new))
        for gone, come in zip(changes[::2], changes[1::2], strict=True):
            expected = expected.replace(gone, come)
        assert exported(archive) == expected
    archive.undo(correction)
    assert exported(archive) == before


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("- A heron?\n- Um.", "- A heron?"),
        ("-Um.\n-An egret.", "-An egret."),
        ("-A heron?\n-Um, um...", "-A heron?"),
        ("– <i>Um</i>\n– An egret.", "– An egret."),
        ("- A heron?\n- Um. An egret.", "- A heron?\n- An egret."),
        ("-A heron?\n-Um, an egret.", "-A heron?\n-An egret."),
    ],
)
def test_a_line_that_loses_all_its_words_loses_its_dash(stored, text, left):
    archive = stored(srt((0, 1, "Look."), (1, 4, text), (4.1, 6, "It flew off.")), language="en")
    archive.replace(archive.replacements("um", ""))
    assert exported(archive) == srt((0, 1, "Look."), (1, 4, left), (4.1, 6, "It flew off."))


def test_adding_the_file_again_brings_its_new_styling_and_keeps_the_correction(stored):
    archive = stored(FRENCH)
    archive.replace(archive.replacements("égrette", "aigrette"))
    restyled = FRENCH.replace("le garde", "le\n<b>garde</b>")
    assert exported(stored(restyled)) == restyled.replace("égrette", "aigrette")


def test_renaming_and_merging_speakers(stored):
    cues = [(1, 2, "<v Ann>Is it <i>far</i>?"), (2, 3, "<v Bob>No."), (3, 5, "<v Cy>Yes.</v>\n<v Ann>Well.</v>")]
    text = "WEBVTT\n\n" + srt(*cues).replace(",", ".")
    archive = stored(text, "vtt", "en")
    archive.rename_speaker("talk", "Ann", "Anne <B>")
    archive.merge_speakers("talk", "Cy", "Bob")
    assert exported(archive, "vtt") == text.replace("Ann", "Anne &lt;B&gt;").replace("Cy", "Bob")


@pytest.mark.parametrize("seed", [1, 2, 19, *range(20, int(os.environ.get("EARMARK_SEEDS", 0)))])
def test_many_corrections_each_change_their_own_cue_alone(stored, seed):
    rng, serial, cues, clock = random.Random(seed), iter(range(1000, 9999)), [], 0.0
    for _ in range(40):
        lines = [" ".join(f"w{next(serial)}x" for _ in range(rng.randint(3, 6))) for _ in range(rng.randint(1, 2))]
        text = rng.choice(["{}", "{}.", "<i>{}.</i>"]).format("\n".join(lines))
        cues.append((clock, clock + (length := rng.uniform(1, 5)), text))
        clock += length + rng.choice([0, 0.08, 0.08, 1, 4, -0.5])
    expected = srt(*cues)
    archive = stored(expected, language="en")
    for _, _, text in rng.sample(cues, 15):
        word = rng.choice([word.strip(".") for word in text.replace("<i>", "").replace("</i>", "").split()])
        new = rng.choice(["river", "the old mill"])
        entry = entry_with(archive, word)
        archive.correct(entry, entry.text.replace(word, new))
        expected = expected.replace(word, new)
        assert exported(archive) == expected
