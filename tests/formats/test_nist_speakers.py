"""Speakers in CTM and RTTM."""

import re
import subprocess

import pytest
from helpers import ctm, spoken

import earmark
from earmark import EarmarkError, Segment, Transcript, Word
from earmark.formats.nist.rttm import Turn, parse_rttm

RTTM = """;; a comment
SPKR-INFO talk 1 <NA> <NA> <NA> unknown Zoé <NA>
SPEAKER talk 1 0.50 2.25 <NA> <NA> Zoé <NA> <NA>
NOSCORE talk 1 3 1 <NA> <NA> <NA> <NA>
speaker\ttalk\t2\t4,5*\t1\t<NA>\t<NA>\tLuc\t0.8
"""


def talk(*segments, confidence=0.9):
    """Each segment is a speaker and the starts of their words, which last 0.5 s."""
    worded = [(name, tuple(Word("yes", at, at + 0.5, confidence) for at in starts)) for name, *starts in segments]
    return Transcript("en", tuple(Segment(words[0].start, words[-1].end, words, name) for name, words in worded))


def turns(transcript):
    return [(t.speaker, t.start, t.end) for t in parse_rttm(earmark.render(transcript, "rttm"))["transcript"].turns]


def test_turns_join_sentences_and_leave_out_long_pauses():
    transcript = talk(("Ann Lee", 0, 0.6), ("Ann Lee", 1.5, 4), ("Bob", 4.5), ("Ann Lee", 5, 5.6, 6.2), ("Bob", 5.7))
    assert turns(transcript) == [
        ("Ann_Lee", 0, 2),
        ("Ann_Lee", 4, 4.5),
        ("Bob", 4.5, 5),
        ("Ann_Lee", 5, 6.7),
        ("Bob", 5.7, 6.2),
    ]


def test_no_two_speakers_get_one_name():
    assert len({name for name, _, _ in turns(talk(("a b", 0), ("a_b", 1), ("<NA>", 2), (None, 3)))} - {"<NA>"}) == 4


def test_recordings_without_speakers_share_standard_output(run, save):
    save("x.ctm", ctm("a", "one two") + ctm("b", "three", 1))
    assert run("convert", "x.ctm", "-f", "rttm").stdout == (
        "SPEAKER a 1 0.000 0.750 <NA> <NA> Speaker_1 <NA> <NA>\nSPEAKER b 1 1.000 0.350 <NA> <NA> Speaker_1 <NA> <NA>\n"
    )


def test_rttm_as_other_tools_write_it():
    found = parse_rttm(RTTM)["talk"]
    assert found.turns == [Turn("Zoé", 0.5, 2.75), Turn("Luc", 4.5, 5.5)] and found.unscored == [Turn("<NA>", 3, 4)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("SPEAKER talk 1 0 1", "an RTTM line is like"),
        ("SPEAKER my talk 1 0 1 <NA> <NA> A <NA> <NA>", "no space inside a name"),
        ("SPEAKER talk 1 soon 1 <NA> <NA> A <NA> <NA>", "the start should be a number"),
        ("SPEAKER talk 1 2 -0.5 <NA> <NA> A <NA> <NA>", "the duration is negative"),
    ],
)
def test_a_faulty_line_is_named(save, line, message):
    with pytest.raises(EarmarkError, match=f"bad.rttm: line 6: .*{message}"):
        earmark.score(save("bad.rttm", RTTM + line), save("good.rttm", RTTM))


def test_rttm_is_never_taken_for_words(save):
    with pytest.raises(EarmarkError, match="has no words"):
        earmark.convert(save("no-ending", RTTM))
    with pytest.raises(EarmarkError, match="has no words"):
        earmark.mark_errors(spoken("yes"), save("x.rttm", RTTM))


@pytest.mark.parametrize("confidence", [0.9, None])
def test_ctm_reads_back_with_its_speakers(save, confidence):
    transcript = talk(("Speaker 1", 0, 1), ("spk_0", 2), (None, 3), ("Track 2, speaker 1", 4), confidence=confidence)
    assert earmark.convert(save("x", earmark.render(transcript, "ctm")), "en") == transcript
    assert earmark.render(talk((None, 0)), "ctm", name="r") == "r A 0.000 0.500 yes 0.9\n"


@pytest.mark.parametrize("confidence", [0.9, None])
def test_sclite_scores_a_ctm_alike_with_and_without_speakers(program, save, confidence):
    reference, totals = save("r.stm", "r A s 0 9 yes no yes\n"), []
    for names in (("Speaker 1", "Speaker 2"), (None, None)):
        heard = save(
            "h.ctm", earmark.render(talk((names[0], 0, 1), (names[1], 2), confidence=confidence), "ctm", name="r")
        )
        command = [program("sctk"), "sclite", "-r", reference, "stm", "-h", heard, "ctm", "-o", "rsum", "stdout"]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        totals.append(re.findall(r"-?[\d.]+", re.search(r"\| +Sum .*", output)[0]))
    assert totals[0] == totals[1] and totals[0][1:4] == ["3", "2", "1"]
