"""A study's results as a web page: the conclusion, the counts, and the tables, of which one is Razik et al.'s."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from earmark.evaluation.page import BLUE, GREY, conclusion, counted, figure, glossary, new_axes, page, paragraphs, table
from earmark.study.design import Design
from earmark.study.scoring import Scored, word_errors
from earmark.study.statistics import LEVEL, Estimates, Observation, estimate

_PERCENT, _RATING = (0, 100), (1, 5)
_MEANINGS = {
    "raw": "The recogniser's text, with no marks.",
    "oracle": "The words that really are wrong are underlined. This needs the true text, so no product can do it.",
    "confidence": "The words that the recogniser doubts are underlined.",
    "phonetic": "The words that the recogniser doubts are replaced by their sounds.",
}
_IN_PLAIN_WORDS = {
    "raw": "showing no marks",
    "oracle": "underlining the words that really are wrong",
    "confidence": "underlining the words that the recogniser doubts",
    "phonetic": "showing the doubted words as sounds",
}
_METHOD = (
    "Each participant reads each text in one modality only, so a plain mean would mix up modalities, texts and "
    "readers. Each mean here is what these participants would score on all of these texts, estimated by least "
    "squares on participant, text and modality. A dash means that the data are too few or too uniform.",
    "A difference is from the first modality, and its 95% interval is the range of true differences that the data "
    "leave plausible. p is the chance of so large a difference if the modality changed nothing. It allows for the "
    "several comparisons in its table (Holm's correction), which the intervals do not. A difference is called clear "
    f"when p is under {LEVEL}.",
)


def write_page(design: Design, scored: Sequence[Scored]) -> str:
    size, finished = len(design.texts), [s for s in scored if s.response.finished]

    def fit(value: Callable[[Scored], float | None], scale: tuple[int, int], texts: int = size) -> Estimates:
        values = ((s.response, value(s)) for s in finished)
        observations = [Observation(r.participant, r.text, r.modality, v) for r, v in values if v is not None]
        return estimate(observations, texts, size, scale)

    errors = fit(lambda s: 100 * s.error_rate, _PERCENT)
    body = conclusion([*_conclusions(design, errors), _against_recogniser(design, finished)])
    body += "<h2>The modalities</h2>" + paragraphs(
        "A modality is a way of showing the recogniser's text. Neighbouring marked words count as one place."
    )
    body += glossary(_modalities(design))
    if finished:
        asking = sum(bool(text.questions) for text in design.texts)
        others = {
            "Right answers to the questions (%)": fit(
                lambda s: 100 * fmean(s.right) if s.right else None, _PERCENT, asking
            ),
            "Helpfulness, from 1 (not at all) to 5 (a lot)": fit(lambda s: s.response.helpful, _RATING),
            "Difficulty, from 1 (very easy) to 5 (very hard)": fit(lambda s: s.response.difficult, _RATING),
        }
        body += (
            "<h2>Word errors in the rewritten passages (%)</h2>"
            + paragraphs("These are the wrong, missing and added words for 100 words said. Lower is better.")
            + _comparison(design, errors)
            + _plot(design, errors)
            + "<h3>Text by text</h3>"
            + paragraphs(
                "Each cell has a plain mean and, in brackets, its number of readers. The cells of a row have different "
                "readers. The recogniser's column has the errors of the text that they were shown."
            )
            + _by_text(design, finished)
            + "<h2>Questions and ratings</h2>"
            + paragraphs("These are coarser measures, and the conclusion does not rest on them.")
            + "".join(f"<h3>{name}</h3>{_comparison(design, found)}" for name, found in others.items() if found.used)
            + f"<h2>Who is counted</h2>{_attendance(design, scored)}"
            + f"<h2>How to read the tables</h2>{paragraphs(*_METHOD)}"
        )
    return page(design.title, _summary(size, scored), body)


def _summary(size: int, scored: Sequence[Scored]) -> str:
    hearing = {s.response.participant: s.response.hearing.replace("-", " ") or "not said" for s in scored}
    if not hearing:
        return "Nobody has begun a text yet."
    done = Counter(s.response.participant for s in scored if s.response.finished)
    whole = sum(count == size for count in done.values())
    kinds = ", ".join(f"{kind} {count}" for kind, count in Counter(hearing.values()).most_common())
    return (
        f"{counted(len(hearing), 'participant')} began: {whole} finished all {size} texts, and "
        f"{len(hearing) - whole} gave up or had yet to finish. Their hearing: {kinds}."
    )


def _conclusions(design: Design, errors: Estimates) -> Iterator[str]:
    size, (baseline, *names) = len(design.texts), design.modalities
    if errors.means is None:
        pairs = len({(each.text, each.modality) for each in errors.used})
        yield (
            f"One cannot tell yet whether marks help. That takes at least {size} participants, so that every text is "
            "read in every way of showing it, or the effect of the marks is mixed up with those of texts and readers. "
            f"So far, {pairs} of those {size**2} pairs can be used."
        )
        return
    yield _verdict(design, errors)
    first, *means = errors.means
    readers = counted(len({each.participant for each in errors.used}), "participant")
    yield f"With “{baseline}”, the rewritten passages had {first:.1f}% word errors."
    if errors.contrasts is None:
        yield from (f"With “{name}”, they had {mean:.1f}%." for name, mean in zip(names, means, strict=True))
        yield f"The scores of these {readers} are too few or too uniform to tell a real difference from chance."
        return
    for name, mean, contrast in zip(names, means, errors.contrasts, strict=True):
        verdict = (
            "no clear difference" if contrast.p >= LEVEL else f"clearly {'fewer' if contrast.high < 0 else 'more'}"
        )
        interval = f"{_signed(contrast.low)} to {_signed(contrast.high)}"
        yield f"With “{name}”, they had {mean:.1f}%: {verdict} (95% interval of the difference: {interval} points)."
    unclear = " Finding no clear difference does not show that there is none."
    yield (
        f"This rests on {readers}, and holds for readers like them on these {size} texts."
        + unclear * any(contrast.p >= LEVEL for contrast in errors.contrasts)
    )


def _verdict(design: Design, errors: Estimates) -> str:
    """Say what helped, in words that also introduce the modalities' names."""
    baseline, *ways = (f"{_IN_PLAIN_WORDS[name.lower().split()[0]]} (“{name}”)" for name in design.modalities)
    contrasts = zip(ways, errors.contrasts or (), strict=False)
    clear = {way: "helped" if c.high < 0 else "hindered" for way, c in contrasts if c.p < LEVEL}
    sentences = [f"{way[0].upper()}{way[1:]} {effect} readers." for way, effect in clear.items()]
    if unclear := [way for way in ways if way not in clear]:
        sentences.append(f"One cannot tell yet whether readers are helped by {' or by '.join(unclear)}.")
    return " ".join([*sentences, f"The comparison is with {baseline}."])


def _against_recogniser(design: Design, finished: Sequence[Scored]) -> str:
    if not finished:
        return ""
    own = _recogniser_errors(design)
    told = (
        f"Over all the finished passages, the readers left {100 * fmean(s.error_rate for s in finished):.1f}% word "
        f"errors, where the recogniser had made {fmean(own[s.response.text] for s in finished):.1f}%."
    )
    if short := [s.response.participant for s in finished if s.is_cut_short]:
        told += (
            f" {counted(len(set(short)), 'participant')} cut {len(short)} of those {len(finished)} passages short, by "
            "over a fifth of the words, and each missing word is an error."
        )
        if whole := [s.error_rate for s in finished if not s.is_cut_short]:
            told += f" The other passages had {100 * fmean(whole):.1f}%."
    return told


def _recogniser_errors(design: Design) -> list[float]:
    counts = (word_errors(text.said, text.heard, design.language) for text in design.texts)
    return [min(100 * errors / max(words, 1), 100) for errors, words, _ in counts]


def _modalities(design: Design) -> Iterator[tuple[str, str]]:
    for place, name in enumerate(design.modalities):
        places = sum(text.showings[place].marked_places for text in design.texts)
        meaning = _MEANINGS[name.lower().split()[0]] + f" The texts are marked in {counted(places, 'place')}." * bool(
            places
        )
        yield name, meaning + " The words appear at the pace of the speech." * design.texts[0].showings[place].scrolling


def _comparison(design: Design, found: Estimates) -> str:
    counts, rows = Counter(each.modality for each in found.used), []
    for place, name in enumerate(design.modalities):
        row = [name, str(counts[place]), f"{found.means[place]:.1f}" if found.means else "–"]
        if place:
            row.append(_signed(found.means[place] - found.means[0]) if found.means else "–")
        if place and found.contrasts:
            c = found.contrasts[place - 1]
            row += f"{_signed(c.low)} to {_signed(c.high)}", f"{c.p:.3f}" if c.p >= 0.001 else "<\u00a00.001"
        rows.append(row + ["–" if place else ""] * (6 - len(row)))
    return table(("Modality", "Readers", "Mean", "Difference", "95% interval", "p"), rows)


def _signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "−")


def _by_text(design: Design, finished: Sequence[Scored]) -> str:
    rows = []
    for number, (text, own) in enumerate(zip(design.texts, _recogniser_errors(design), strict=True)):
        row = [text.name, f"{own:.1f}"]
        for modality in range(len(design.modalities)):
            rates = [s.error_rate for s in finished if (s.response.text, s.response.modality) == (number, modality)]
            row.append(f"{100 * fmean(rates):.1f}\u00a0({len(rates)})" if rates else "–")
        rows.append(row)
    return table(("Text", "Recogniser", *design.modalities), rows)


def _attendance(design: Design, scored: Sequence[Scored]) -> str:
    rows = []
    for modality, name in enumerate(design.modalities):
        begun = [s for s in scored if s.response.modality == modality]
        done = [s for s in begun if s.response.finished]
        late = sum((s.response.seconds or 0) >= 60 * design.minutes for s in done)
        short, blank = sum(s.is_cut_short for s in done), sum(not s.response.rewritten.strip() for s in done)
        rows.append([name, *map(str, (len(begun), len(begun) - len(done), len(done), late, short, blank))])
    note = paragraphs(
        "A text is finished once it is rated, so “Gave up” includes anyone who is still reading. The last three "
        "columns count finished texts. The comparisons use the finished texts of everyone who finished at least two, "
        "even if the time ran out, or the passage was cut short by over a fifth or left blank. If many more people "
        "gave up in one modality than in the others, its figures may flatter it."
    )
    return note + table(("Modality", "Texts begun", "Gave up", "Finished", "Out of time", "Cut short", "Blank"), rows)


def _plot(design: Design, errors: Estimates) -> str:
    if not (errors.means and errors.contrasts):
        return ""
    names, places = design.modalities[1:], range(len(errors.contrasts))
    axes = new_axes(f"Difference from “{design.modalities[0]}”, in points", "", (4.6, 0.9 + 0.45 * len(names)))
    axes.axvline(0, color=GREY)
    axes.hlines(places, [c.low for c in errors.contrasts], [c.high for c in errors.contrasts], color=BLUE)
    axes.plot([mean - errors.means[0] for mean in errors.means[1:]], places, "o", color=BLUE)
    axes.set(yticks=places, yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    return figure(axes, "Each difference in word errors, with its 95% interval. Left of zero means fewer errors.")
