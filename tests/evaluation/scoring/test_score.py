import gzip
import json
import re
import subprocess

import numpy as np
import pytest
from helpers import ctm, spoken
from rapidfuzz.distance import Levenshtein

import earmark
from earmark import EarmarkError
from earmark.evaluation.scoring.compare import compare
from earmark.evaluation.scoring.manifest import read_manifest
from earmark.text.normalize import split_words


def errors(reference, hypothesis, language):
    return compare(split_words(reference, language), split_words(hypothesis, language), language).errors


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "WELL MISTER SMITH DON'T", "Well, um, Mr. Smith… don’t!"),
        ("en", "a well known plan", "a well-known <unk> plan"),
        ("en", "in nineteen eighty four", "in 1984."),
        ("en", "two thousand and twenty", "2020"),
        ("en", "twenty twenty", "2020"),
        ("en", "a hundred and five of them", "105 of them"),
        ("en", "five point two million dollars", "$5.2 million"),
        ("en", "twelve thousand five hundred", "12,500"),
        ("en", "the twenty first of the nineteen sixties", "the 21st of the 1960s"),
        ("en", "q three fell ten percent", "Q3 fell 10%"),
        ("fr", "l' homme qu' il a vu aujourd'hui", "L’homme qu'il a, euh, vu aujourd’hui."),
        ("fr", "puis je oeuvrer", "Puis-je œuvrer\u00a0?"),
        ("fr", "vingt mille euros", "20 000 €"),
        ("fr", "quatre-vingts ans et vingt et une nuits", "80 ans et 21 nuits"),
        ("fr", "trois virgule cinq pour cent", "3,5\u202f%"),
        ("fr", "le premier mai à huit heures trente", "le 1er mai à 8h30"),
        ("fr", "e\u0301te\u0301", "Été"),
    ],
)
def test_spelling_is_no_error(language, one, other):
    assert errors(one, other, language) == errors(other, one, language) == 0


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "its", "it's"),
        ("en", "fifteen", "50"),
        ("en", "1.5", "15"),
        ("fr", "a", "à"),
        ("fr", "l'eau", "d'eau"),
        ("fr", "ils mangent", "il mangent"),
    ],
)
def test_another_word_is_an_error(language, one, other):
    assert errors(one, other, language) > 0


def test_a_word_is_right_only_if_all_its_tokens_are_and_fillers_are_not_scored():
    assert compare(["l'eau", "froide"], ["d'eau", "euh", "froide"], "fr").right == (False, None, True)


@pytest.mark.parametrize("seed", range(20))
def test_the_alignment_has_the_least_cost(seed):
    rng = np.random.default_rng(seed)
    reference, hypothesis = (rng.choice(list("abcd"), rng.integers(0, 25)).tolist() for _ in range(2))
    cost = compare(reference, hypothesis, None).counts.sum(axis=0) @ [0, 4, 3, 3]
    assert cost == Levenshtein.distance(reference, hypothesis, weights=(3, 3, 4))


def test_hours_of_text_align_in_parts():
    reference = [f"w{n % 977}" for n in range(40_000)]
    hypothesis = ["x" if n % 20 == 0 else word for n, word in enumerate(reference) if n % 50 != 7]
    assert compare(reference, hypothesis, None).counts.sum(axis=0).tolist() == [40_000, 2000, 800, 0]


@pytest.mark.parametrize("seed", range(6))
def test_wer_and_nce_agree_with_sclite(program, save, seed):
    rng, stm, ctm = np.random.default_rng(seed), [], []
    for channel in "AB":
        for n in range(30):
            words = rng.choice(list("abcdefg"), rng.integers(0, 12)).tolist()
            written = [f"{{ {word} / h / @ }}" if rng.random() < 0.04 else word for word in words]
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if n == 7 else " ".join(written)
            stm.append(f"call {channel} s{channel} {10 * n + 1} {10 * n + 9} <o> {text}\n")
            for place, word in enumerate([*words, "a"][: len(words) + rng.integers(2)]):
                wrong = rng.random() < 0.3
                if rng.random() > 0.1:
                    heard, confidence = (
                        rng.choice(list("abcdefgh")) if wrong else word.upper(),
                        rng.beta(2, 1 + 2 * wrong),
                    )
                    ctm.append(f"call {channel} {10 * n + 0.4 + place * 0.77:.2f} 0.5 {heard} {confidence:.3f}\n")
    reference, hypothesis = save("ref.stm", "".join(stm)), save("hyp.ctm", "".join(ctm))
    command = [program("sctk"), "sclite", "-r", reference, "stm", "-h", hypothesis, "ctm", "-o", "rsum", "stdout"]
    total = re.search(r"\| Sum .*", subprocess.run(command, capture_output=True, text=True, check=True).stdout)[0]
    _, words, _, *counts, _, _, nce = map(float, re.findall(r"-?[\d.]+", total))
    score = earmark.score(reference, hypothesis)
    assert [score.words, score.substitutions, score.deletions, score.insertions] == pytest.approx(
        [words, *counts], abs=2
    )
    assert score.figures["wer"].value == pytest.approx(sum(counts) / words, abs=0.003)
    assert score.figures["nce"].value == pytest.approx(nce, abs=0.015)


def test_intervals_narrow_with_more_words(save):
    widths = []
    for count in (40, 4000):
        wrong = np.random.default_rng(0).random(count) < 0.3
        reference = save("ref.trn", "".join(f"one two (u{n})\n" for n in range(count)))
        hypothesis = save("hyp.trn", "".join(f"one {'too' if bad else 'two'} (u{n})\n" for n, bad in enumerate(wrong)))
        wer = earmark.score(reference, hypothesis).figures["wer"]
        assert wer.low < wer.value == wrong.mean() / 2 < wer.high
        widths.append(wer.high - wer.low)
    assert widths[1] == pytest.approx(2 * 1.96 * (0.3 * 0.7 / 4000) ** 0.5 / 2, rel=0.15)
    assert widths[0] > 6 * widths[1]


def test_folders_pair_by_name_and_a_missing_hypothesis_counts_as_deleted(save, tmp_path, caplog):
    for name, text in {"ref/a.txt": "The cat sat.", "ref/b.txt": "It purred.", "hyp/a.txt": "the hat sat"}.items():
        save(name, text)
    score = earmark.score(tmp_path / "ref", tmp_path / "hyp")
    assert (score.words, score.substitutions, score.deletions, set(score.figures)) == (5, 1, 2, {"wer"})
    assert "'b'" in caplog.text
    with pytest.raises(EarmarkError, match="no recording 'b'"):
        earmark.score(tmp_path / "hyp", tmp_path / "ref")


def test_the_command_and_its_page(run, save, page, tmp_path):
    save("ref.txt", "The cat sat on the mat.")
    words = zip("the hat sat on the mat".split(), [0.9, 0.2, 0.8, 0.9, 0.7, 1], strict=True)
    save("<i>.ctm", "".join(f"r 1 {n} 1 {word} {confidence}\n" for n, (word, confidence) in enumerate(words)))
    figures = json.loads(run("score", "ref.txt", "<i>.ctm", "--json", "-o", "report.html").stdout)
    assert (figures["wer"], figures["eer"], figures["auc"]) == pytest.approx((1 / 6, 0, 1))
    assert "16.7%" in run("score", "ref.txt", "<i>.ctm").stdout
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text("h1") == "<i>.ctm against ref.txt"
    assert page.locator("figure svg").count() == 2


def test_an_empty_reference_has_no_error_rate(save):
    with pytest.raises(EarmarkError, match="no words"):
        earmark.score(save("ref.txt", " "), save("hyp.txt", "hello"))


@pytest.mark.parametrize(
    "content",
    [
        "audio\tlanguage\ttext\nclips/a.wav\tfr\tÉté, déjà\n".encode(),
        'Mes extraits\r\n\r\nText;Audio;Language\r\n"Été, déjà";clips\\a.wav;FR\r\n;;\r\n'.encode("cp1252"),
        '"audio","language","text"\n"clips/a.wav","French","Été, déjà"'.encode("utf-16"),
    ],
)
def test_manifests_as_spreadsheets_save_them(save, tmp_path, content):
    (clip,) = read_manifest(save("clips.tsv", content))
    assert (clip.audio, clip.language, clip.text) == (tmp_path / "clips" / "a.wav", "fr", "Été, déjà")


def test_an_unquoted_comma_in_a_manifest_is_not_taken_for_the_end_of_the_text(save):
    with pytest.raises(EarmarkError, match="line 3: has 3 cells"):
        read_manifest(save("clips.csv", "audio,text\na.wav,yes\nb.wav,well, no\n"))


@pytest.mark.parametrize(
    "sentence",
    [
        "Le prix est 2 500 euros net.",
        "Il y a 20 000 habitants ici.",
        "Un pont 3 900 mètres",
        "Chapitre 1 page 2 500 mots",
        "Nous sommes partis (rires)",
        "We keep video, audio, text, and maps",
        "2 500 euros 3,5",
    ],
)
def test_a_sentence_is_never_taken_for_another_format(save, sentence):
    rest = sentence.partition(" ")[2]
    same = earmark.score(save("ref.txt", sentence), save("hyp.txt", sentence), normalization="literal")
    other = earmark.score(save("ref.txt", sentence), save("hyp.txt", f"autre {rest}"), normalization="literal")
    assert same.figures["wer"].value == 0 < other.figures["wer"].value <= 1 / 3


def test_packed_files_and_a_macs_accents_pair_by_name(save, tmp_path):
    for name, written in (("élise", "E\u0301lise.txt.gz"), ("b", "b.txt.gz")):
        save(f"said/{written}", gzip.compress(b"one river"))
        save(f"heard/{name}.txt", "one liver")
    assert earmark.score(tmp_path / "said", tmp_path / "heard").figures["wer"].value == 0.5


def test_a_trn_file_with_a_faulty_line_is_not_read_as_plain_text(save):
    with pytest.raises(earmark.EarmarkError, match="line 2: a TRN line"):
        earmark.score(save("ref.trn", "one river (u_1)\ntwo mills (u_2) three\n"), save("hyp.txt", "one river"))


def test_one_short_utterance_claims_no_interval(save):
    score = earmark.score(save("said.txt", "the river runs to the sea"), save("heard.txt", "the river ran to the sea"))
    assert score.rows() == [("Word error rate", "16.7%", "too few words")]
    assert score.as_json()["intervals"] == {}


@pytest.mark.parametrize("said", ["the river rose", "talk A Ann 0 2 the river rose\n"])
@pytest.mark.parametrize("heard", [ctm("talk", "the liver? rose"), earmark.render(spoken("the *liver rose"), "json")])
def test_swapped_files_get_a_hint(save, caplog, said, heard):
    reference, hypothesis = save("said.stm" if "Ann" in said else "said.txt", said), save("heard", heard)
    earmark.score(reference, hypothesis)
    earmark.score(hypothesis, hypothesis)
    assert not caplog.text
    earmark.score(hypothesis, reference)
    assert "give what was really said first" in caplog.text
