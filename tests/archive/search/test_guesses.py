"""Searching for what was probably said: alternatives, sound-alikes, and writing the name in."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers import ctm, marked, spoken, srt

import earmark
from earmark import Alternative, Archive, ConflictError
from earmark.archive.prediction.predictor import shipped_predictor
from earmark.archive.records import Entry
from earmark.archive.search.likeness import likeness, numbered, shipped_model
from earmark.archive.search.rewriting import rewritten
from earmark.archive.search.sounds import keys_near, runs_of, runs_with, sound_key
from earmark.archive.search.sounds import spoken as said_aloud
from earmark.text.phones import PHONES

CALL = """welcome to monroe today | the sativa? business grew | shares of zag rose | ask brett pontin about it
| we use after pay now | the summer? wrecks? deal | the old water wheel turned | Monro sells tyres | ask the pdr? team"""
COURS = "Le train pour l'Orient est parti. | Je suis le docteur à? base? du SAMU. | Nous parlons de Renault, ce soir."


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guesses")
    with Archive(folder / "a", create=True) as archive:
        for name, text, language in (("call", CALL, "en"), ("cours", COURS, "fr")):
            (folder / f"{name}.ctm").write_text(ctm(name, text), encoding="utf-8")
            archive.add(folder / f"{name}.ctm", language)
        yield archive


@pytest.mark.parametrize(
    ("query", "written"),
    [("Cytiva", "sativa"), ("ZAGG", "zag"), ('"Brett Ponton"', "brett pontin"), ("Afterpay", "after pay"),
     ("Cimarex", "summer wrecks"), ("PVR", "pdr"), ("Lorient", "l'Orient"), ("abaz", "à base"), ("Renaud?", "Renault")],
)  # fmt: skip
def test_a_misheard_name_is_found_by_its_sound(filled, query, written):
    hit = filled.search(query)[0]
    assert (hit.match, hit.written, marked(hit)) == ("sound", written, [written])
    assert not filled.search(query, exact=True)


@pytest.mark.parametrize("query", ["giraffe", "Kerhuon", '"old water mill"', "1789", "whom", "東京", "?!", "z" * 900])
def test_what_nobody_said_finds_nothing(filled, query):
    assert filled.search(query) == []


def test_exact_hits_keep_their_places_and_the_limit_holds(filled):
    assert [(hit.match, hit.written) for hit in filled.search("Monro")] == [("exact", "Monro"), ("sound", "monroe")]
    assert filled.search("Monro", 1) == filled.search("Monro", exact=True)
    assert not filled.search("Cytiva", recording="cours") and filled.search("Cytiva", recording="call")


def test_a_hit_on_half_a_name_offers_to_mend_the_whole(filled):
    hit = filled.search("Brett Ponton")[0]
    assert hit.match == "exact" and [(e.text, e.replacement) for e in hit.edits] == [("brett pontin", "Brett Ponton")]


def test_the_command_says_how_each_hit_matched(filled, run):
    assert "[sounds alike]  the *sativa* business" in run("archive", "search", filled.store.path, "Cytiva").stdout
    (hit,) = json.loads(run("archive", "search", filled.store.path, "Monro", "--exact", "--json").stdout)
    assert (hit["match"], hit["written"]) == ("exact", "Monro")


def test_alternatives_come_between_exact_hits_and_sounds(archive, save):
    def doubt(word):
        others = Alternative("Kerhuon is", 0.2), Alternative("giraffe", 0.001)
        return replace(word, alternatives=others) if word.text == "carrying" else word

    for name, text in {"a": "so *Kerhuan spoke", "b": "Anna *carrying here", "c": "thanks to Kerhuon"}.items():
        archive.add(save(f"{name}.json", earmark.render(spoken(text, speaker=name).map_words(doubt), "json")))
    hits = archive.search("Kerhuon")
    assert [(hit.recording, hit.match) for hit in hits] == [("c", "exact"), ("b", "alternative"), ("a", "sound")]
    assert (hits[1].written, hits[1].score) == ("carrying", 0.2) and not archive.search("giraffe")
    assert [hit.recording for hit in archive.search("Kerhuon", speaker="a")] == ["a"]
    archive.accept(archive.search('"Anna Kerhuon"')[0].edits)
    assert archive.transcript("b").text == "Anna Kerhuon is here"


@pytest.mark.parametrize(
    ("written", "other", "query", "expected"),
    [("l'Orient,", "Lorient", "lorient", "Lorient,"), ("Renault.", "d'arnaud", "Arnaud", "d'Arnaud."),
     ("marmelade", "Marie-Salomé", "Salomé", "Marie-Salomé")],
)  # fmt: skip
def test_an_alternative_is_written_in_whole(archive, save, written, other, query, expected):
    heard = spoken(f"Voici {written}", "fr").map_words(
        lambda word: replace(word, alternatives=(Alternative(other, 0.3),) * (word.text == written))
    )
    archive.add(save("a.json", earmark.render(heard, "json")))
    archive.accept(archive.search(query)[0].edits)
    assert archive.transcript("a").text == f"Voici {expected}"


def test_a_name_that_many_recordings_miswrite_is_found_in_subtitles_too(archive, save):
    archive.add([save(f"{n}.srt", srt((1, 4, f"Day {n}: we drove to Monroe for tyres."))) for n in range(30)], "en")
    assert [hit.written for hit in archive.search("Monro", 30)] == ["Monroe"] * 30


def test_writing_the_name_in_is_one_correction_and_its_sound_follows(archive, save):
    archive.add(save("a.ctm", ctm("a", "(Monroe's team and monroe, again) | we met Monroe today")), "en")
    before, edits = archive.transcript("a"), [edit for hit in archive.search("Monro") for edit in hit.edits]
    correction = archive.accept(edits)
    assert archive.transcript("a").text == "(Monro's team and Monro, again) we met Monro today"
    with pytest.raises(ConflictError):
        archive.accept(edits)
    archive.undo(correction)
    assert archive.transcript("a") == before
    archive.correct(archive.segment(2), "we met Schmitt today")
    assert [archive.search(name)[-1].segment for name in ("Schmidt", "Monro")] == [2, 1]


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [("de Renault,", "Arnaud", "d'Arnaud,"), ("et d’Arnaud.", "Renaud", "et de Renaud."), ("et l'aurore", "Oror", "et l'Oror"),
     ("«La Renault»", "Arnaud", "«L'Arnaud»"), ("et l'amie", "Mie", "et la Mie"), ("et l'once", "Nonce", "et le Nonce"),
     ("lorsque Renault", "Émile", "lorsqu'Émile"), ("qu' Arnaud", "Renaud", "que Renaud"), ("de, Renault", "Arno", "de, Arno"),
     ("de Rolande", "Hollande", "de Hollande"), ("et d'Élaine", "Hélène", "et d'Hélène"), ("ronde Renault", "Arno", "ronde Arno"),
     ("et d'Artagnon", "d'Artagnan", "et d'Artagnan"), ("de Renault", "renaud", "de Renaud")],
)  # fmt: skip
def test_french_elisions_follow_the_new_name(text, name, expected):
    entry = Entry("a", 1, 0, 0, 1, spoken(text).words, "fr", None, None, ())
    edit = rewritten(entry, 1, 2, [name])
    assert text.removesuffix(edit.text) + edit.replacement == expected


def test_likeness_is_the_best_of_all_alignments():
    rng, table = np.random.default_rng(0), shipped_model().english

    @cache
    def best(a, b):
        steps = [(x, y) for x in {0, *a[:1]} for y in {0, *b[:1]} if x or y]
        return max((table[x, y] + best(a[bool(x) :], b[bool(y) :]) for x, y in steps), default=0)

    said, *written = ("".join(rng.choice(list(PHONES), size)) for size in (6, *rng.integers(0, 10, 60)))
    expected = [best(tuple(numbered(said)), tuple(numbered(other))) for other in written]
    assert likeness(said, written, table) == pytest.approx(expected, abs=1e-3)


def test_runs_have_the_keys_of_their_phones_and_are_found_again():
    words = [said_aloud(word, "fr") for word in "l'ami d'Anne ne euh vient <unk> qu'à Nantes ce soir".split()]
    for run in (runs := list(runs_of(words))):
        assert run.key == sound_key(run.phones)
        assert list(runs_with(words, {run.phones})) == [other for other in runs if other.phones == run.phones]


def test_near_keys_hold_every_single_edit():
    near, further = keys_near("NRKS")
    assert {"NRK", "RKS", "NLKS", "TNRKS", "NRKST"} <= set(near) and "NR" in further
    assert not {"NRKS", *near} & set(further) and "NRKS" not in near


def test_the_queue_counts_only_lasting_damage_and_indexability_all_of_it(archive, save, monkeypatch):
    archive.add(save("a.ctm", ctm("a", CALL)), "en")
    queued, predict = sum(item.gain for item in archive.queue(60)), type(shipped_predictor()).predict
    indexability = archive.recordings()[0].indexability

    def all_lasting(*arguments):
        return replace(found := predict(*arguments), lasting=found.damage)

    monkeypatch.setattr(type(shipped_predictor()), "predict", all_lasting)
    archive.predict()
    assert 0 < queued < sum(item.gain for item in archive.queue(60))
    assert archive.recordings()[0].indexability == indexability
