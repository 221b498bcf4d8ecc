"""Typed texts against made-up recognitions, in which a word starts every 0.4 s."""

import random
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from helpers import spoken
from interviews import conversation

import earmark
from earmark import Gap
from earmark.alignment import matching
from earmark.alignment.aligner import aligned, compare
from earmark.alignment.listening import Answers
from earmark.alignment.script import script_of
from earmark.formats.typed.lines import read_passages
from earmark.formats.write import OUTPUT_FORMATS

STORY = "We lived beside the river for twenty years. My father kept the mill, and my mother sold bread on Sundays."
OTHER = (
    "Quarterly revenue grew in every region. Analysts asked about margins, tariffs, hiring and next year's guidance."
)


def recognised(text, language="en"):
    return spoken(text, language).map_words(lambda word: replace(word, confidence=word.confidence or 0.999))


def align(typed, heard, language="en"):
    heard = recognised(heard, language) if isinstance(heard, str) else heard
    return aligned(compare(script_of(read_passages(typed)), heard), heard, Answers(), "typed.txt")


def marks(transcript):
    return [(word.text, word.alternatives[0].text) for word in transcript.words if word.doubtful]


def start_of(transcript, text):
    return next(word.start for word in transcript.words if word.text == text)


@pytest.mark.parametrize(
    ("typed", "heard", "language"),
    [
        ("In 1910 we paid $25 for it.", "in nineteen hundred and ten we paid twenty-five dollars for it", "en"),
        ("It was two hundred and five, Mr. Lee.", "It was 205, mister Lee.", "en"),
        ("I do not know, we are going to the school-house now.", "I don't know we're gonna the schoolhouse now", "en"),
        ("So I went to the shop and bought it.", "So um I I went to you know the sh the shop and uh bought it.", "en"),
        ("Um, we we left th- then, yeah.", "we left then", "en"),
        ("Je ne sais pas, l’été 1944, 75 % y sont allés.", "je sais pas euh l'été mille neuf cent quarante-quatre soixante-quinze pour cent y sont allés", "fr"),
        ("« Est ce qu'Élise a vu sa grand mère ? »", "est-ce qu'Elise a vu en fait sa grand-mère", "fr"),
    ],
)  # fmt: skip
def test_other_ways_of_writing_the_same_speech_are_not_marked(typed, heard, language):
    result, truth = align(typed, heard, language), recognised(heard, language).words
    assert result.text.split() == typed.split()
    assert (marks(result), result.gaps) == ([], ())
    assert result.words[-1].end == truth[-1].end


def test_a_word_that_was_not_said_is_doubtful_with_what_was_heard():
    result = align(STORY.replace("father", "uncle").replace("sold", "never sold"), STORY)
    assert marks(result) == [("uncle", "father"), ("never", "")]
    assert start_of(result, "uncle") == start_of(recognised(STORY), "father")
    assert not result.gaps


def test_a_word_that_the_recogniser_doubted_and_that_sounds_alike_is_trusted():
    heard = recognised(STORY.replace("mill,", "meal,")).map_words(
        lambda w: replace(w, confidence=0.3) if w.text == "meal," else w
    )
    assert marks(align(STORY, heard)) == []


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_passage_left_out_is_a_gap_and_one_added_moves_nothing(place):
    sentences = STORY.replace(". ", ".|").split("|")
    longer = " ".join([*sentences[:place], "My " + " ".join([OTHER] * 9), *sentences[place:]])
    full, result = recognised(longer).words, align(STORY, longer)
    first = len(" ".join(sentences[:place]).split())
    stop = first + len(full) - len(result.words)
    assert result.gaps == (Gap(full[first].start, full[stop - 1].end),)
    assert [word.start for word in result.words] == [word.start for word in full[:first] + full[stop:]]

    result = align(longer, STORY)
    assert result.text == longer
    assert [word.doubtful for word in result.words] == [first <= n < stop for n in range(len(full))]
    kept = result.words[:first] + result.words[stop:]
    assert all(
        abs(a.start - b.start) + abs(a.end - b.end) < 0.13 for a, b in zip(kept, recognised(STORY).words, strict=True)
    )
    assert all(earmark.render_bytes(result, kind) for kind in OUTPUT_FORMATS)


def test_a_dropped_negation_is_a_gap():
    assert align("We did leave the farm.", "We did not leave the farm.").gaps == (
        Gap(0.8, recognised("a b c").words[2].end),
    )


def test_notes_are_kept_and_never_marked():
    typed = "We lived [laughs] beside the (inaudible) years. [phone\nrings] My father (who died young) kept the mill."
    heard = "We lived beside the river for twenty years. My father who died young kept the mill."
    result = align(typed, heard)
    assert (result.text, marks(result), result.gaps) == (typed.replace("\n", " "), [], ())
    assert [start_of(result, text) for text in ("(inaudible)", "died")] == [
        start_of(recognised(heard), text) for text in ("river", "died")
    ]
    assert [word.text for word in result.words if word.confidence is None] == [
        "[laughs]",
        "(inaudible)",
        "[phone",
        "rings]",
    ]


def test_the_sign_of_a_gap_is_shown_once():
    typed = STORY.replace(" My", " […] My")
    for heard in (STORY, STORY.replace(" My", f" {OTHER} My")):
        assert earmark.render(align(typed, heard), "text", earmark.Style("underline")).split() == typed.split()


def test_words_fill_speech_for_which_the_recogniser_had_none():
    heard = recognised(STORY)
    (segment,), lost = heard.segments, heard.words[9:13]
    heard = replace(
        heard,
        segments=(replace(segment, words=heard.words[:9] + heard.words[13:]),),
        gaps=(Gap(lost[0].start, lost[-1].end),),
    )
    result = align(STORY, heard)
    assert (start_of(result, "father"), result.words[12].end, result.gaps, marks(result)) == (
        lost[0].start,
        lost[-1].end,
        (),
        [],
    )


def test_a_title_is_left_out_unless_it_is_said(caplog):
    caplog.set_level("INFO")
    typed = f"Mill Town Project\nTape four side two\nDate: 3 May 1998\n\n[59:00] Ann: {STORY}"
    assert align(typed, STORY).text == STORY
    assert "Mill Town Project" in caplog.text
    assert align(typed, f"tape four side two {STORY}").text == f"Tape four side two {STORY}"


def test_typed_names_win_and_without_any_the_heard_speakers_stand():
    heard = conversation(
        "Locuteur 1: Vous êtes né au moulin du\nLocuteur 2: pont. Oui juste à côté de la rivière\nLocuteur 1: et vous y vivez encore"
    )
    text = "Vous êtes né au moulin du pont ?\n{}Oui, juste à côté de la rivière, et vous y vivez encore."
    result = align(text.format(""), heard)
    assert [(s.speaker, len(s.words)) for s in result.segments] == [
        ("Locuteur 1", 7),
        ("Locuteur 2", 7),
        ("Locuteur 1", 5),
    ]
    result = align("Anne : " + text.format("Léo : "), heard)
    assert [(s.speaker, s.speaker_confidence, len(s.words)) for s in result.segments] == [
        ("Anne", None, 7),
        ("Léo", None, 12),
    ]


def test_our_uncorrected_text_keeps_the_recognisers_doubts():
    heard = recognised(f"{STORY} {OTHER}").map_words(
        lambda w: replace(w, confidence=0.2, doubtful=True) if len(w.text) > 5 else w
    )
    assert [word.doubtful for word in align(heard.text, heard).words] == [word.doubtful for word in heard.words]
    corrected = align(heard.text.replace("ather", "armer").replace("other", "iller").replace("egion", "ange"), heard)
    assert not any(word.doubtful for word in corrected.words if word.text in heard.text.split())


def test_another_text_is_not_the_same_speech():
    def same(typed, heard):
        return compare(script_of(read_passages(typed)), recognised(heard)).is_same_speech

    assert same(STORY, f"{OTHER} {STORY} {OTHER}")
    assert same(f"{OTHER} {STORY} {OTHER}", STORY)
    assert not same(OTHER, STORY)
    assert not same("Copy of the tape for my sister.", STORY * 20)


@pytest.mark.parametrize("repeats", [1, 30])
def test_a_long_text_is_aligned_in_small_windows(monkeypatch, repeats):
    """Both texts lack long passages, and one word in six is misheard. With repeats, no phrase is unique."""
    chance, sizes, window = random.Random(repeats), [], matching._window_partners
    monkeypatch.setattr(
        matching, "_window_partners", lambda a, b: sizes.append(len(a.keys) * len(b.keys)) or window(a, b)
    )
    pool = ["".join(chance.choices("bdfgklprstv", k=6)) for _ in range(2000)]
    said = chance.choices(pool, [1 / n for n in range(1, 2001)], k=12_000 // repeats) * repeats
    typed = [n for n in range(12_000) if not 3000 <= n < 3000 + 5000 // repeats]
    heard = recognised(" ".join(chance.choice(pool) if chance.random() < 1 / 6 else word for word in said))
    added = chance.choices(pool, k=2500 // repeats)
    words = align(" ".join([*(said[n] for n in typed[:3000]), *added, *(said[n] for n in typed[3000:])]), heard).words
    truth = heard.words
    errors = [
        abs(w.start - truth[n].start) for w, n in zip(words[:3000] + words[3000 + len(added) :], typed, strict=True)
    ]
    assert np.mean(np.array(errors) < 0.3) > 0.98
    assert max(sizes) <= matching._MOST_CELLS


def test_any_edits_keep_every_word_in_order():
    chance, pool = random.Random(0), [*STORY.split(), "um", "[laughs]", "(a", "sigh)", "1910", "don't", "&"]
    for _ in range(150):
        heard = chance.choices(pool, k=chance.randrange(1, 40))
        typed = [
            each for word in heard for each in chance.choices([[word], [], chance.choices(pool, k=5)], [8, 1, 1])[0]
        ]
        comparison = compare(
            script_of(read_passages(" ".join(typed) or "no")), recognition := recognised(" ".join(heard))
        )
        if comparison.is_same_speech:
            result = aligned(comparison, recognition, Answers(), "")
            assert [word.text for word in result.words] == typed
            assert all(0 <= a.start <= a.end <= b.start for a, b in pairwise(result.words)), (typed, heard)
            assert result.words[-1].end <= recognition.words[-1].end


def test_the_best_path_scores_as_the_best_of_all_paths():
    rng = np.random.default_rng(0)
    for _ in range(60):
        rows, columns = rng.integers(1, 7, 2)
        scores = rng.uniform(-3, 2, (rows, columns)).astype(np.float32)
        costs = [-rng.uniform(0, 1.5, size) for size in (rows, columns, rows + 1, columns + 1)]
        partners = matching._best_path(scores, *costs)
        assert best_score(scores, *costs, partners) == pytest.approx(best_score(scores, *costs, None))


def best_score(scores, typed, heard, typed_edges, heard_edges, partners):
    """The best score of any path, or of any that makes just these pairs. Each skipped rectangle is tried whole."""
    rows, columns = scores.shape

    def free(first, stop):
        return partners is None or (partners[first:stop] < 0).all()

    @cache
    def best(i, j):
        options = [0.0 if (i, j) == (rows, columns) else -np.inf]
        if i < rows and j < columns and (partners is None or partners[i] == j):
            options.append(float(scores[i, j]) + best(i + 1, j + 1))
        options += [typed[i] + best(i + 1, j)] if i < rows and free(i, i + 1) else []
        options += [heard[j] + best(i, j + 1)] if j < columns else []
        for a, b in ((a, b) for a in range(i, rows + 1) for b in range(j, columns + 1) if a + b > i + j and free(i, a)):
            edges = typed_edges[[i, a]].sum() + heard_edges[[j, b]].sum()
            options.append(edges + matching._SKIPPED * (a + b - i - j) + best(a, b))
        return max(options)

    return best(0, 0)


@pytest.mark.parametrize("line", ["END OF TAPE 1", "END OF RECORDING", "MILL TOWN LIBRARY"])
def test_a_line_in_the_middle_or_at_the_end_is_left_out_unless_it_is_heard(line):
    first, second = STORY.replace(". ", ".|").split("|")
    typed = f"Ann: {first}\n\n{line}\n\nTom: {second}\n\n{line}\n"
    assert (align(typed, STORY).text, marks(align(typed, STORY))) == (STORY, [])
    assert align(typed, f"{STORY} {line.lower()}").text == f"{STORY} {line}"


def test_a_last_paragraph_that_was_not_said_is_doubtful_but_a_signature_is_left_out():
    result = align(f"Narrator: {STORY}\n\nIt burned down.\n\nJ. Smith, May 1998", STORY)
    assert (result.text, [text for text, _ in marks(result)]) == (f"{STORY} It burned down.", ["It", "burned", "down."])


@pytest.mark.parametrize(
    "opening", ["Marie Roy : ", "Marie Roy:\n", "Side A\n\nMarie Roy: ", "My life\nMarie Roy :\n\n"]
)
def test_the_label_of_a_single_turn_is_a_speaker(opening):
    result = align(opening + STORY, STORY)
    assert (result.text, {segment.speaker for segment in result.segments}) == (STORY, {"Marie Roy"})


def test_an_opening_that_resembles_a_label_stays_if_it_is_heard():
    result = align(f"Childhood: {STORY}", f"Childhood. {STORY}")
    assert (result.text, result.segments[0].speaker) == (f"Childhood: {STORY}", None)


def test_a_typists_guess_is_checked_like_any_word():
    right, wrong = (align(STORY.replace("father", guess), STORY) for guess in ("[father?]", "[uncle?]"))
    assert marks(right) == [] and not right.gaps and "[father?]" in right.text
    assert [word.text for word in wrong.words if word.doubtful] == ["[uncle?]"]
