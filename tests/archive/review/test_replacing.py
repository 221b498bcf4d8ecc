"""Find and replace."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import ctm, made_up_speech, spoken, srt

import earmark
from earmark import ConflictError
from earmark.archive.review.patterns import Wanted


@pytest.mark.parametrize(
    ("text", "find", "replacement", "options", "result"),
    [
        ("The mill, the miller and Mill Lane.", "mill", "barn", {}, "The barn, the miller and barn Lane."),
        ("The mill, the miller and Mill Lane.", "Mill", "Barn", {"match_case": True}, "The mill, the miller and Barn Lane."),
        ("a millmill miller", "ill", "ull", {"whole_words": False}, "a mullmull muller"),
        ("Gonna go. I'm gonna.", "gonna", "going to", {}, "Going to go. I'm going to."),
        ("Barlo’s dog and Barlo's cat", "Barlo's", "his", {}, "his dog and his cat"),
        ("5 or 1.5 or 5.5 or 5.", "5", "five", {}, "five or 1.5 or 5.5 or five."),
        ("so, um, we left, um. Then um um home", "um", "", {}, "so, we left. Then home"),
        ("a (b) $1.5 c+", "$1.5", r"\1 <i>", {"whole_words": False}, r"a (b) \1 <i> c+"),
        ("ANN: Ann met JON BARLO.", "Ann", "Anne", {}, "ANNE: Anne met JON BARLO."),
        ("JON BARLO, MAYOR", "Jon Barlo", "John Barlow", {}, "JOHN BARLOW, MAYOR"),
        ("at NASSA now", "NASSA", "Nasa", {}, "at Nasa now"),
        ("so I left", "i", "we", {}, "so we left"),
        ("a CAFE, a cafe", "e", "é", {"whole_words": False}, "a CAFÉ, a café"),
        ("le PONT D'ORMESSON", "Ormesson", "Lormaison", {}, "le PONT DE LORMAISON"),
        ("- Gonna go? ANN: Gonna stay.", "gonna", "going to", {}, "- Going to go? ANN: Going to stay."),
        ("Who? - Um, yes. Um, I, um, do.", "Um,", "", {}, "Who? - Yes. I, do."),
        ('Um, um, yes. -Um, no. "Um, I do." Um, iPhones.', "um", "", {}, 'Yes. -No. "I do." iPhones.'),
        ("ask Dr. Roy now, or Roy later", "Roy", "", {}, "ask Dr. now, or later"),
        ("Jean\u2011Luc, Jean\u2010Luc or Jean-Luc", "Jean-Luc", "Al", {}, "Al, Al or Al"),
        ("Jean Luc or Jean-Luc", "Jean\u2011Luc", "Al", {}, "Al or Al"),
        ("OʼNeil or O’Neil", "O'Neil", "Al", {}, "Al or Al"),
        ("Marie-Helene, Marie Hélene or MARIE-HELENE", "Marie-Hélène", "Al", {}, "Al, Al or AL"),
        ("Zoé or Zoe", "Zoé", "Al", {}, "Al or Al"),
        ("Hélène or Helene", "Hélène", "Al", {"match_case": True}, "Al or Helene"),
        ("le Marché, le marché et la marche", "Marché", "Pont", {}, "le Pont, le Pont et la marche"),
        ("le Marché et la Marche", "Marche", "Manche", {}, "le Marché et la Manche"),
        ("le jour. Où\u00a0? Ou non", "Où", "Quand", {}, "le jour. Quand\u00a0? Ou non"),
        ("wait... what...", "...", "…", {}, "wait… what…"),
        ("le pont d'Ormesson et de Renault", "Ormesson", "Lormaison", {}, "le pont de Lormaison et de Renault"),
        ("le pont de Renault\u00a0?", "renault", "Arnaud", {}, "le pont d'Arnaud\u00a0?"),
        ("le taux de 75\u00a0% et le côté de la cote", "cote", "côte", {}, "le taux de 75\u00a0% et le côté de la côte"),
        ("le taux de 75\u00a0% monte", "75 %", "trois quarts", {}, "le taux de trois quarts monte"),
    ],
)  # fmt: skip
def test_what_is_replaced(archive, save, text, find, replacement, options, result):
    archive.add(save("a.json", earmark.render(spoken(text, "fr" if text.startswith("le ") else "en"), "json")))
    before, places = archive.transcript("a"), archive.replacements(find, replacement, **options)
    assert archive.transcript("a") == before
    made = archive.replace(places)
    assert archive.transcript("a").text == result
    archive.undo(made)
    assert archive.transcript("a") == before


def test_a_match_runs_over_the_ends_of_segments_and_vouches_for_its_changes_only(archive, save):
    archive.add([save(f"{n}.ctm", ctm(n, "we met? doctor jon | bar | low? at the? mill")) for n in "ab"], "en")
    (place,) = archive.replacements("doctor jon bar low", "doctor John Barlow", recording="b")
    assert (place.before, place.text, place.after) == ("we met", "doctor jon bar low", "at the mill")
    archive.replace([place])
    assert archive.transcript("b").text == "we met doctor John Barlow at the mill"
    assert [word.text for word in archive.transcript("b").words if word.confidence == 1] == ["John", "Barlow"]
    assert [hit.recording for hit in archive.search('"John Barlow"', exact=True)] == ["b"]
    with pytest.raises(ConflictError):
        archive.replace([place])


@pytest.mark.parametrize(
    ("said", "result"),
    [("Right. Uh nice? day", "Nice"), ("Right. Uh | nice? day", "Nice"), ("so nice? uh. Right", "nice.")],
)
def test_a_word_beside_a_deletion_keeps_its_doubt_and_stays_unchecked(archive, save, said, result):
    archive.add(save("a.ctm", ctm("a", said)), "en")
    before = archive.transcript("a")
    made = archive.replace(archive.replacements("uh", ""))
    (old,), (new,) = ([w for w in t.words if "nice" in w.text.lower()] for t in (before, archive.transcript("a")))
    assert new == replace(old, text=result) and old.confidence < 0.9
    checked = [stretch for segment in archive.transcript("a").segments for stretch in segment.checked]
    assert not any(start <= new.middle <= end for start, end in checked)
    assert any(result in item.text for item in archive.queue(5))
    archive.undo(made)
    assert archive.transcript("a") == before


def test_a_word_that_takes_a_capital_stays_in_its_segment(archive, save):
    archive.add(save("a.ctm", ctm("a", "Right. Um, | yes we did")), "en")
    archive.replace(archive.replacements("um", ""))
    assert [segment.text for segment in archive.transcript("a").segments] == ["Right.", "Yes we did"]


@pytest.mark.parametrize(
    ("cue", "find", "replacement", "result"),
    [
        ("with <i>Tom</i>, Ann.", "Tom", "Tom Hanks", "with <i>Tom Hanks</i>, Ann."),
        ("with <i>Hanks</i> now", "Hanks", "Tom Hanks", "with <i>Tom Hanks</i> now"),
        ("a <b>heron</b> flew", "heron", "grey heron", "a <b>grey heron</b> flew"),
        ("a <b>heron</b>\nflew", "heron", "heron chick", "a <b>heron chick</b>\nflew"),
        ("a <b>heron</b> flew", "flew", "then flew", "a <b>heron</b> then flew"),
        ("in <i>New\nJersey</i> now", "New Jersey", "Ohio", "in\n<i>Ohio</i> now"),
        ("in {\\i1}New\nJersey{\\i0} now", "New Jersey", "Ohio", "in\n{\\i1}Ohio{\\i0} now"),
        ("in <i>New\nJersey</i> now", "Jersey", "", "in <i>New</i>\nnow"),
        ("in <i>New Jersey</i> now", "Jersey", "", "in <i>New</i> now"),
        ("- Jon?\n- <i>Um, yes.</i>", "Um,", "", "- Jon?\n- <i>Yes.</i>"),
    ],
)
def test_a_replacement_has_the_styling_of_what_it_replaces(archive, save, cue, find, replacement, result):
    archive.add(save("a.srt", srt((1, 4, cue))), "en")
    archive.replace(archive.replacements(find, replacement))
    assert earmark.render(archive.transcript("a"), "srt") == srt((1, 4, result))


def test_it_agrees_with_replacing_in_the_plain_text(archive, save):
    rng = np.random.default_rng(0)
    said = made_up_speech(rng, 25, vocabulary=6)
    archive.add(save("a.ctm", ctm("a", " | ".join(map(" ".join, said)))), "en")
    words = [word for own in said for word in own]
    for size in (1, 2, 3, 2):
        at, text = rng.integers(len(words) - 3), " ".join(words)
        find, new = " ".join(words[at : at + size]), " ".join(["new"] * rng.integers(4))
        made = archive.replace(archive.replacements(find, new))
        assert archive.transcript("a").text.split() == re.sub(rf"\b{find}\b", new, text).split()
        archive.undo(made)


def test_the_command_shows_the_places_before_it_changes_them(archive, save, run):
    archive.add(save("a.ctm", ctm("a", "the mill by the mill")), "en")
    shown = run("archive", "replace", archive.store.path, "mill", "barn")
    assert shown.stdout.count("mill → barn") == 2 and "--apply" in shown.stderr and not archive.history()
    run("archive", "replace", archive.store.path, "mill", "barn", "--apply")
    assert archive.transcript("a").text == "the barn by the barn" and archive.history()[0].kind == "replace"


def test_any_text_to_find_matches_itself():
    rng = random.Random(0)
    for _ in range(500):
        text = (
            " ".join("".join(rng.choices("aAéÉßİ1.-\u2011'’ʼ _[]^\\ễ中", k=rng.choice([1, 2, 4, 12]))).split()) or "a"
        )
        wanted = Wanted(text, "x", rng.random() < 0.5, rng.random() < 0.5)
        patterns = wanted.in_speech(), wanted.in_names(of_files=True), wanted.in_names(of_files=False)
        assert all(pattern.fullmatch(text) for pattern in patterns), wanted
