"""ELAN and Praat files: ours as other libraries read them, and other people's as earmark reads them."""

import random
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
import rustling.elan
import tgt
from interviews import INTERVIEW, conversation, ours, sentence

import earmark
from earmark import EarmarkError, Gap, Segment, Style, Transcript, Word

TALK = replace(conversation(INTERVIEW), gaps=(Gap(20, 21), Gap(20.5, 22)))
BOTH = pytest.mark.parametrize("ending", [".eaf", ".TextGrid"])

EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T10:00:00+01:00" FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds"><MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" MIME_TYPE="audio/x-wav"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="t2"/><TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="2000"/>
<TIME_SLOT TIME_SLOT_ID="t4" TIME_VALUE="3000"/><TIME_SLOT TIME_SLOT_ID="t5" TIME_VALUE="4000"/></TIME_ORDER>
<TIER TIER_ID="words@A" LINGUISTIC_TYPE_REF="parts" PARENT_REF="A">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2"><ANNOTATION_VALUE>ça</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a3" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3"><ANNOTATION_VALUE>déborde</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="A" PARTICIPANT="Anne" LINGUISTIC_TYPE_REF="default-lt" LANG_REF="fra">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t3"><ANNOTATION_VALUE>Ça déborde.</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="English" LINGUISTIC_TYPE_REF="linked" PARENT_REF="A">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a4" ANNOTATION_REF="a1"><ANNOTATION_VALUE>It overflows.</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="ref@Léo" LINGUISTIC_TYPE_REF="default-lt">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a5" TIME_SLOT_REF1="t4" TIME_SLOT_REF2="t5"><ANNOTATION_VALUE>flood_001</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="tx@Léo" LINGUISTIC_TYPE_REF="linked" PARENT_REF="ref@Léo">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a6" ANNOTATION_REF="a5"><ANNOTATION_VALUE>Déjà.</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="hands" LINGUISTIC_TYPE_REF="listed">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a7" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t5"><ANNOTATION_VALUE>stroke</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt"/><LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Time_Subdivision"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="linked" CONSTRAINTS="Symbolic_Association"/><LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="listed" CONTROLLED_VOCABULARY_REF="phases"/>
</ANNOTATION_DOCUMENT>
"""
LONG = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = -0
xmax = 4
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "Léo"
        xmin = 0
        xmax = 4
        intervals: size = 2
        intervals [1]:
            xmin = 5e-05
            xmax = 1
            text = ""
        intervals [2]:
            xmin = 1
            xmax = 4
            text = "Voilà ""item [2]""
là-bas !"
    item [2]:
        class = "TextTier"
        name = "claps"
        xmin = 0
        xmax = 4
        points: size = 1
        points [1]:
            number = 2.5
            mark = "clap"
"""
SAID = '"Voilà ""item [2]""\nlà-bas !"'
SHORT = f'File type = "ooTextFile short"\n"TextGrid"\n\n0\n4\n<exists>\n2 ! 2 "tiers"\n"IntervalTier"\n"Léo"\n0\n4\n1\n1\n4\n{SAID}\n"TextTier"\n"claps"\n0\n4\n1\n2.5\n"clap"\n'
CHRONOLOGICAL = f'"Praat chronological TextGrid text file"\n0 4   ! Time domain.\n2   ! Number of tiers.\n"IntervalTier" "Léo" 0 4\n"TextTier" "claps" 0 4\n\n! Léo:\n1 1 4\n  {SAID}\n\n! claps:\n2 2.5\n  "clap"'
TIERED = [EAF, LONG, SHORT, CHRONOLOGICAL]


def grid(tiers):
    """A TextGrid in which each tier is `label|label|…`, with a second for each label."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', f"0 9 <exists> {len(tiers)}"]
    for name, text in tiers.items():
        lines.append(f'"IntervalTier" "{name}" 0 9 {text.count("|") + 1}')
        lines += [f'{n} {n + 1} "{label}"' for n, label in enumerate(text.split("|"))]
    return "\n".join(lines)


def tiers_in(path):
    """Each tier's annotations, in milliseconds, as another library reads them."""
    if path.suffix == ".eaf":
        (tiers,) = rustling.elan.ELAN.from_files([str(path)]).tiers()
        return {name: [(a.start_time, a.end_time, a.value) for a in t.annotations] for name, t in tiers.items()}
    tiers = tgt.io.read_textgrid(path).tiers
    return {t.name: [(round(a.start_time * 1000), round(a.end_time * 1000), a.text) for a in t] for t in tiers}


def timed(transcript):
    return sorted((w.start, w.end, w.text, s.speaker or "") for s in transcript.segments for w in s.words)


def script(transcript):
    return [(segment.speaker, segment.text) for segment in transcript.segments]


@pytest.fixture
def saved(tmp_path):
    def write(transcript, ending, **options):
        earmark.save(transcript, path := tmp_path / f"talk{ending}", overwrite=True, **options)
        return path

    return write


@BOTH
def test_each_speaker_has_a_tier_with_words_and_doubts_below_it(saved, ending):
    tiers = tiers_in(saved(TALK, ending))
    assert list(tiers) == [
        "Anne", "Anne - words", "Anne - doubtful words",
        "Léo", "Léo - words", "Léo - doubtful words", "Léo - doubtful speaker", "gaps",
    ]  # fmt: skip
    assert tiers["Anne"][0] == (0, 2760, "Vous êtes né au moulin de Quéron.") and len(tiers["Léo"]) == 4
    assert tiers["Anne - words"][1] == (400, 760, "êtes") and tiers["Anne - doubtful words"] == [
        (2400, 2760, "Quéron 20%")
    ]
    assert tiers["Léo - doubtful speaker"] == [(6780, 7140, "55%")] and tiers["gaps"] == [(20000, 22000, "[…]")]
    assert list(tiers_in(saved(TALK, ending, style=Style("none")))) == ["Anne", "Anne - words", "Léo", "Léo - words"]


@BOTH
def test_our_files_read_back_without_a_warning(saved, ending, caplog):
    back = earmark.convert(saved(TALK, ending))
    assert (timed(back), script(back), back.language) == (timed(TALK), script(TALK), "fr")
    assert back.gaps == (Gap(20, 22),) and not caplog.records


@BOTH
@pytest.mark.parametrize("seed", range(12))
def test_any_words_speakers_and_overlaps_read_back(saved, ending, seed):
    rng, segments = random.Random(seed), []
    speakers = rng.sample(
        [None, "Speaker 1", "words", "gaps", "Notes", "Jean", "Jean-Pierre", 'A "B" <c>', "MOT", "1.5"], 3
    )
    texts = ["oui", "sp", '"non"', "<a>&amp;", "20\u00a0000", "équitable\u00a0?", "text=", "3.5", "[rires]", "你好"]
    for slot in rng.sample(range(60), 25):
        starts = [round(slot + 0.28 * n, 3) for n in range(rng.randint(1, 8))]
        words = tuple(Word(rng.choice(texts), at, round(at + rng.choice([0.001, 0.15]), 3)) for at in starts)
        segments.append(Segment(words[0].start, words[-1].end, words, rng.choice(speakers)))
    transcript = Transcript("fr", tuple(segments))
    path = saved(transcript, ending)
    assert all(a[1] <= b[0] for tier in tiers_in(path).values() for a, b in pairwise(tier))
    assert timed(earmark.convert(path)) == timed(transcript)


@BOTH
def test_words_without_a_duration_are_kept_and_hardly_move_the_others(saved, ending):
    words = (*(Word(f"w{n}", 1, 1) for n in range(50)), Word("said", 1, 1.5))
    back = earmark.convert(saved(Transcript("en", (Segment(1, 1.5, words),)), ending))
    assert [w.text for w in back.words] == [w.text for w in words] and timed(back)[-1][:2] == (1.05, 1.5)


@BOTH
def test_forbidden_characters_and_an_empty_transcript_give_valid_files(saved, ending):
    assert tiers_in(saved(ours([sentence("A\x00\uffff", "a\x01\ud800\ufffe \x02", 0)]), ending))["A"] == [(0, 360, "a")]
    assert tiers_in(path := saved(ours([]), ending)) == {"transcript": []} and not earmark.convert(path).words


@BOTH
def test_a_corrected_sentence_wins_and_its_other_words_keep_their_times(saved, ending, caplog):
    path = saved(TALK, ending)
    path.write_text(path.read_text("utf-8").replace("né au moulin de Quéron", "bien né au moulin de Couëron"), "utf-8")
    words = earmark.convert(path).segments[0].words
    assert [w.text for w in words] == "Vous êtes bien né au moulin de Couëron.".split()
    assert [w.start for w in words[-4:]] == [
        1.2,
        1.6,
        2.0,
        2.4,
    ] and "lacks 1 of the words in 'Anne - words'" in caplog.text


@BOTH
def test_renaming_a_speakers_tier_renames_the_speaker_and_doubles_nothing(saved, ending, caplog):
    path = saved(TALK, ending)
    path.write_text(re.sub('(name = |TIER_ID=|PARENT_REF=)"Léo"', r'\1"M. Roy"', path.read_text("utf-8")), "utf-8")
    expected = [(*word, speaker.replace("Léo", "M. Roy")) for *word, speaker in timed(TALK)]
    assert timed(earmark.convert(path)) == expected and not caplog.records


def test_an_elan_file_links_to_the_recording_and_numbers_new_annotations_after_ours(saved, tmp_path):
    root = ElementTree.parse(saved(TALK, ".eaf", audio=tmp_path / "sons" / "é 1.wav")).getroot()
    assert root.find("HEADER/MEDIA_DESCRIPTOR").attrib == {
        "MEDIA_URL": f"file:///{tmp_path.as_posix().lstrip('/')}/sons/é 1.wav",
        "RELATIVE_MEDIA_URL": "./sons/é 1.wav",
        "MIME_TYPE": "audio/x-wav",
    }
    last = max(int(item.get("ANNOTATION_ID")[1:]) for item in root.iter("ALIGNABLE_ANNOTATION"))
    assert root.findtext("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']") == str(last)
    assert [t.get("PARENT_REF") for t in root.iter("TIER")][:3] == [None, "Anne", "Anne"]


def test_a_textgrid_lasts_as_long_as_its_recording(saved, ffmpeg):
    audio = ffmpeg("five.wav", "-t", "5")
    assert tgt.io.read_textgrid(saved(ours([sentence("A", "oui", 0)]), ".TextGrid", audio=audio)).end_time == 5


@pytest.mark.skipif(not shutil.which("praat"), reason="praat is not installed")
def test_what_praat_saves_from_our_file_reads_back(saved, save, tmp_path):
    forms = ["text", "short text", "chronological text", "binary"]
    lines = [f'Read from file: "{saved(TALK, ".TextGrid")}"', *(f'Save as {form} file: "{form}"' for form in forms)]
    subprocess.run(["praat", "--no-pref-files", "--run", save("again.praat", "\n".join(lines))], check=True, timeout=60)
    assert all(timed(earmark.convert(tmp_path / form)) == timed(TALK) for form in forms[:3])
    with pytest.raises(EarmarkError, match="binary TextGrid"):
        earmark.convert(tmp_path / "binary")


@pytest.mark.parametrize("text", [LONG, SHORT, CHRONOLOGICAL], ids=["long", "short", "chronological"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_praats_forms_and_encodings_give_the_same(save, text, encoding):
    found = earmark.convert(save("a.TextGrid", text.replace("\n", "\r\n").encode(encoding)), "fr")
    assert script(found) == [("Léo", 'Voilà "item [2]" là-bas\u00a0!')] and (
        found.words[0].start,
        found.words[-1].end,
    ) == (1, 4)


def test_elans_dependent_tiers_give_times_and_text_and_the_rest_are_named(save, caplog):
    found = earmark.convert(save("a.eaf", EAF))
    assert timed(found) == [(1, 1.5, "Ça", "Anne"), (1.5, 2, "déborde.", "Anne"), (3, 4, "Déjà.", "Léo")]
    assert found.language == "fr" and "not from 'ref@Léo', 'hands', 'English'" in caplog.text
    shifted = earmark.convert(save("b.eaf", EAF.replace("MIME_TYPE", 'TIME_ORIGIN="500" MIME_TYPE')))
    assert [word.start for word in shifted.words] == [1.5, 2, 3.5]


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"words": "the|sil|mill", "phones": "DH|AH|M"}, [(None, "the mill")]),
        ({"A - words": "old|mill", "A - phones": "O|M", "B - words": "||yes"}, [("A", "old mill"), ("B", "yes")]),
        ({"ortho": "old mill|_|oh yes", "spk": "L1|_|L2", "syll": "o|l"}, [("L1", "old mill"), ("L2", "oh yes")]),
        ({"Jean": "old mills", "Jean-POS": "ADJ NOUN", "Jean-Pierre": "|oh yes"}, [("Jean", "old mills"), ("Jean-Pierre", "oh yes")]),
        ({"MOT": "look at it", "CHI": "|ball", "f0": "110.5|98.2"}, [("MOT", "look at it"), ("CHI", "ball")]),
        ({"Speaker 1": "hello there", "Speaker 2": "|hi", "Comments": "door slams"}, [("Speaker 1", "hello there"), ("Speaker 2", "hi")]),
    ],
)  # fmt: skip
def test_the_tiers_of_speech_are_found_in_the_usual_layouts(save, tiers, expected):
    assert script(earmark.convert(save("a.TextGrid", grid(tiers)))) == expected


def test_tiers_can_be_chosen_by_name(run, save):
    save("a.eaf", EAF)
    done = run("convert", "a.eaf", "--tier", "English")
    assert (done.stdout, done.stderr) == ("Anne: It overflows.\n", "")
    assert "has no tier 'B'; it has 'A'," in run("convert", "a.eaf", "--tier", "B").stderr


@BOTH
def test_the_files_can_be_scored_and_added_to_an_archive(saved, save, archive, ending):
    path = saved(TALK, ending)
    assert earmark.score(path, save("heard.txt", TALK.text)).figures["wer"].value == 0
    archive.add(path)
    assert script(archive.transcript("talk")) == script(TALK)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EAF.replace("<ANNOTATION_D", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_D'), "XML entities, which ELAN never"),
        (EAF[:900], "XML is broken"),
        (EAF.replace('REF2="t5"', 'REF2="t9"'), "the time slot 't9', which the file lacks"),
        (EAF.replace('"4000"', '"2500"'), "at 3 s ends before it starts"),
        (EAF.replace('"4000"', '"1e99"'), "outside the range"),
        (LONG[:-30], "cut short"),
        (LONG.replace("size = 2\nitem", "size = 1\nitem"), "more follows"),
        (LONG.replace("size = 2\nitem", "size = 99999999999\nitem"), "cut short"),
        (LONG.replace("xmin = 1", "xmin = 5"), "line 21: the interval ends before it starts"),
        (CHRONOLOGICAL.replace("2 2.5", "3 2.5"), "there is no tier 3"),
        (grid({"phones": "a|b"}), "no tier seems to hold speech; choose among 'phones'"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_faulty_file_is_refused_with_its_cause(save, text, message):
    with pytest.raises(EarmarkError, match=message):
        earmark.convert(save("faulty", text))
