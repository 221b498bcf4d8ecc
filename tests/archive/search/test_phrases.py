"""What is in a transcript is found."""

import random
import re

import pytest
from helpers import ctm, marked, srt

TEXTS = {
    "fr": """Nous étions trois. Elle est née en mille neuf cent dix, euh, à côté de l'église Saint-Jean ; il y a eu 20 000 €
        de dégâts, soit 75 % du budget (pour cent vingt familles). « C'était terrible », disait-il… À 8 h 30, le
        dix-neuvième train de la S. N. C. F. n'était pas là ! Un, deux, trois : quatre-vingt-dix-sept [rires] aujourd’hui,
        M. Dupont a 3,5 km jusqu'au n° 12. Y a-t-il un cœur au XIXe siècle ? Vingt et un, et un peu de maïs.""",
    "en": """Well, um, in twenty twenty one we earned $5.2 million, or two hundred and fifty per cent. The N. F. L. didn't
        care: "a b c" isn't R&D [music] and I won't say it's COVID-19's fault. Nineteen oh five was the twenty-first
        year; Mr. O'Neil's 1960s car did 1,200 miles at 3:45 p.m. Oh, point five... to be or not to be? Uh-huh, Q3 & Q4.""",
}


def bare(text):
    return re.sub(r"\W", "", text.lower())


@pytest.mark.parametrize("language", TEXTS)
@pytest.mark.parametrize("seed", range(3))
def test_any_quoted_run_of_words_is_found_and_plays_from_its_first(archive, save, language, seed):
    rng, texts, cues = random.Random(seed), TEXTS[language].split(), []
    texts = texts if seed < 2 else rng.sample(texts, len(texts))
    while texts:  # cut anywhere, sometimes after every word
        size, start = rng.choice([1, 1, 2, 5, 12]), len(cues) * 10
        cues, texts = [*cues, (start, start + 0.4 * size, " ".join(texts[:size]))], texts[size:]
    archive.add([save("a.srt", srt(*cues)), save("other.ctm", ctm("other", "the river and the sea"))], language)
    words = archive.transcript("a").words
    for first in range(len(words) - 1):
        for size in (2, 3, 4, 5, 6, 25):
            quoted = " ".join(word.text for word in words[first : first + size])
            opening = next(word for word in words[first:] if any(c.isalnum() or c in "%€&" for c in word.text))
            (hit,) = [hit for hit in archive.search(f'"{quoted}"') if hit.start <= opening.start < hit.end]
            heard = bare(" ".join(word.text for word in words if word.start >= hit.time))
            assert hit.time == opening.start or (hit.time < opening.start and heard.startswith(bare(quoted))), quoted


def test_a_phrase_across_a_cut_is_one_hit_and_follows_corrections_on_both_sides(archive, save):
    archive.add(save("a.ctm", ctm("a", "we saw the old | water | mill by the river | the mill and the water")), "en")
    (hit,) = archive.search('"old water mill"')
    assert (hit.segment, hit.time, marked(hit)) == (1, 1.2, ["old water mill"])
    assert [hit.segment for hit in archive.search('"mill by"')] == [3]
    correction = archive.correct(archive.segment(3), "wheel by the river")
    assert archive.search('"old water wheel"') and not archive.search('"old water mill"')
    archive.correct(archive.segment(2), "")
    archive.undo(correction)
    assert archive.search('"old mill"') and not archive.search('"old water mill"')


def test_a_phrase_never_runs_into_another_recording_nor_matches_by_its_start_alone(archive, save):
    opening = "one day the old miller went down to the"
    archive.add([save("a.ctm", ctm("a", f"{opening} river")), save("b.ctm", ctm("b", "banks were high"))], "en")
    assert not archive.search('"river banks"') and not archive.search(f'"{opening} sea"')


def test_a_phrase_plays_from_itself_when_one_of_its_words_comes_earlier(archive, save):
    archive.add(save("a.ctm", ctm("a", "the river was high so we left the river bank")), "en")
    (hit,) = archive.search('"river bank"')
    assert (hit.time, marked(hit)) == (3.2, ["river bank"])


def test_every_segment_with_a_common_phrase_can_be_had(archive, save):
    archive.add(save("a.ctm", ctm("a", " | ".join(["of the", "river", "a", "mill"] * 30))), "en")
    assert [hit.segment for hit in archive.search('"of the"', 30)] == list(range(1, 120, 4))


@pytest.mark.parametrize(
    ("language", "said", "queries"),
    [
        ("fr", "née en mille neuf cent dix. La crue", ['"née en 1910"', '"1910, la crue"', '"cent dix"']),
        ("fr", "de 75 % des", ['"75%"', '"75 pour cent"', '"soixante-quinze pour cent des"', '"de 75 pourcent"']),
        ("fr", "soixante-quinze pour cent trois fois", ['"75 %"', '"75 % 3 fois"']),
        ("fr", "pour 20 000 euros", ['"20000 €"', '"vingt mille euros"', "20000"]),
        ("fr", "en mil neuf cent trente-six, pour 1.500 francs", ["1936", "1500", '"mille cinq cents francs"']),
        ("fr", "le mou\u00adlin, copié d'un livre", ["moulin"]),
        ("fr", "nous allions au pré", ["aller", "allait"]),
        ("fr", "à huit heures trente", ['"8h30"', '"8 h 30"']),
        ("en", "up 12% to $5 million", ['"twelve per cent"', '"12 percent to five million dollars"']),
        ("en", "there were three. Then we left", ['"were 3 then"']),
        ("fr", "je me suis évanouie", ["évanouir", "évanouit", "évanoui"]),
        ("fr", "elle est morte", ["mourir", "meurt", "morts"]),
        ("fr", "il va mourir", ["morte"]),
        ("fr", "il est né là", ["naître", "née"]),
        ("fr", "la porte est ouverte, je l'ai vue", ["ouvrir", "voir"]),
        ("en", "she was born here and he was shot", ["bear", "shoot", "shooting"]),
        ("en", "their wives went fishing", ["wife", "fish"]),
    ],
)
def test_another_way_to_write_it_finds_it(archive, save, language, said, queries):
    archive.add(save("a.srt", srt((1, 5, said))), language)
    assert [query for query in queries if not (hits := archive.search(query)) or not hits[0].highlights] == []


def test_the_word_itself_comes_before_its_relatives_however_rare_they_are(archive, save):
    archive.add(
        save("a.ctm", ctm("a", " | ".join(["on va fermer", *["la ferme"] * 5, "le berger", "mais non", "le maïs"]))),
        "fr",
    )
    assert [hit.segment for hit in archive.search("ferme")] == [2, 3, 4, 5, 6, 1]
    assert not archive.search("berge", exact=True) and [hit.segment for hit in archive.search("maïs")] == [9]
