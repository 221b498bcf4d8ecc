"""Changing the words in a cue, while its tags, its line breaks and all of its other words stay as they are."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from rapidfuzz.distance import Indel, Postfix, Prefix

from earmark.captions.marks import Span
from earmark.formats.subtitles.markup import Markup, Piece, lines_of, tag_pairs
from earmark.text.words import ends_sentence, printable, split_punctuation, word_key


def letters_of(pieces: Sequence[Piece]) -> list[Piece]:
    """Return the pieces with one for each character of text."""
    return [letter for piece in pieces for letter in (_letters(piece) if piece.kind == "text" else [piece])]


def _letters(piece: Piece) -> Iterator[Piece]:
    text, raw = (unicodedata.normalize("NFC", part) for part in (piece.text, piece.raw))
    raws = list(raw) if len(raw) == len(text) else [raw] if len(text) == 1 else [""] * len(text)
    return (Piece("text", *pair) for pair in zip(text, raws, strict=True))


def _is_ink(piece: Piece) -> bool:
    return piece.kind == "text" and bool(printable(piece.text))


def unspaced(text: str) -> str:
    return "".join(text.split())


def locate(letters: Sequence[Piece], texts: Sequence[str]) -> list[list[int]]:
    """Return the indices of each word's characters, given the words that the letters spell."""
    ink = [index for index, letter in enumerate(letters) if _is_ink(letter)]
    ends = accumulate((len(unspaced(text)) for text in texts), initial=0)
    return [ink[first:last] or ink[-1:] for first, last in pairwise(ends)]


def reworded(
    letters: Sequence[Piece], old: Sequence[str], new: Sequence[str], retyped: Sequence[bool] = ()
) -> list[Piece]:
    """Return a cue that spells `old`, which must have a word, changed as little as needed to spell `new`.

    `retyped` says which of the new words were part of a correction, where that is known.
    """
    places, cells = locate(letters, old), [[letter] for letter in letters]
    done, texts, added = (0, 0), dict[int, str](), []
    for first, low, size in Indel.opcodes([*map(_key, old)], [*map(_key, new)]).as_matching_blocks():
        gone, come = range(done[0], first), new[done[1] : low]
        texts.update([*_shared_out(old, gone, come), *enumerate(new[low : low + size], first)])
        if gone and done[0] and not come and old[gone[-1]] == old[done[0] - 1] and not word_key(old[gone[-1]]):
            texts[done[0] - 1], texts[gone[-1]] = "", old[gone[-1]]  # of two dashes, keep the one that still has words
        if come and not gone:
            if _extends(new, retyped, done[1] - 1, done[1], low):
                texts[first - 1] = " ".join([texts[first - 1], *come])
            elif _extends(new, retyped, low, low - 1, done[1] - 1):
                texts[first] = " ".join([*come, texts[first]])
            else:
                added.append((first, come, not done[1] or ends_sentence(new[done[1] - 1])))
        done = first + size, low + size
    for index, text in texts.items():
        if unspaced(text) != unspaced(old[index]) or " " in text:
            _respell(cells, places[index], old[index], text)
    for first, come, opens in added:
        _insert(cells, letters, places, first, come, opens=opens)
    return letters_of(_tidied([piece for cell in cells for piece in cell]))


def _extends(new: Sequence[str], retyped: Sequence[bool], word: int, added: int, beyond: int) -> bool:
    """Whether added words are one phrase with the `word` beside them, and so take its line and its style.

    They are if they continue a name, or if the correction covered that word but not the one `beyond` them.
    """
    if not 0 <= word < len(new):
        return False
    (_, left, closing), (opening, right, _) = (split_punctuation(new[at]) for at in sorted((word, added)))
    if closing or opening or not (word_key(left) and word_key(right)):
        return False
    opens = min(word, added) == 0 or not new[min(word, added) - 1][-1].isalnum()
    is_name = left.istitle() and right.istitle() and len(right) > 1 and (word < added or not opens)
    covered = {at for at, typed in enumerate(retyped) if typed}
    return is_name or (word in covered and beyond not in covered and len(covered) < len(new))


def _key(text: str) -> str:
    return word_key(text) or text


def _shared_out(old: Sequence[str], gone: range, come: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield each replaced word's index with the new words in its place, which may be none or several."""
    shares: list[list[str]] = [[] for _ in gone]
    for number, text in enumerate(come if gone else []):
        ends_alike = number == len(come) - 1 and split_punctuation(old[gone[-1]])[2] and split_punctuation(text)[2]
        shares[-1 if ends_alike else (2 * number + 1) * len(gone) // (2 * len(come))].append(text)
    return zip(gone, map(" ".join, shares), strict=True)


def _respell(cells: list[list[Piece]], places: Sequence[int], old: str, new: str) -> None:
    """Replace only the characters that differ, so that `<i>mitosis</i>.` keeps its full stop outside the italics."""
    alike = Prefix.similarity(old, new)
    ending = Postfix.similarity(old[alike:], new[alike:])
    head, tail = (min(len(unspaced(part)), len(places)) for part in (old[:alike], old[len(old) - ending :]))
    changed, text = places[head : len(places) - tail], new[alike : len(new) - ending]
    for index in range(changed[0], changed[-1] + 1) if changed else []:
        cells[index] = [piece for piece in cells[index] if piece.kind != "text"]
    if not text:
        for index in changed[:1]:
            cells[index].append(_HOLE)
    elif changed:
        cells[changed[0]].insert(0, Piece("text", text))
    elif head and (not tail or old[alike - 1].isalnum()):
        cells[places[head - 1]].append(Piece("text", text))
    else:
        cells[places[min(head, len(places) - 1)]].insert(0, Piece("text", text))


def _insert(
    cells: list[list[Piece]],
    letters: Sequence[Piece],
    places: Sequence[Sequence[int]],
    before_word: int,
    texts: Sequence[str],
    *,
    opens: bool,
) -> None:
    """Add words between two others. They are styled only if both neighbours are, or else their whole line."""
    text = " ".join(texts)
    left = places[before_word - 1][-1] if before_word else None
    right = places[before_word][0] if before_word < len(places) else None
    between = [letter.kind for letter in letters[left:right]]
    if left is not None and right is not None and "break" not in between:
        spaces = (index for index in range(left + 1, right) if letters[index].text.isspace())
        cells[next(spaces, right)].insert(0, Piece("text", f" {text}"))
    elif right is not None and (left is None or (opens and not ends_sentence(text))):
        cells[_edge(letters, right, -1)].insert(0, Piece("text", f"{text} "))
    elif left is not None:
        cells[_edge(letters, left, 1)].append(Piece("text", f" {text}"))


def _edge(letters: Sequence[Piece], index: int, outwards: int) -> int:
    """Return the index of a line's first or last character, or that of the tags which style only that end of it."""
    pairs = tag_pairs(letters)
    partners = {close: opening for opening, close in pairs.items()} if outwards > 0 else pairs
    while (partner := partners.get(index + outwards)) is not None:
        beyond = letters[:partner][::-1] if outwards > 0 else letters[partner + 1 :]
        if not any(map(_is_ink, lines_of(beyond)[0])):
            break
        index += outwards
    return index


_HOLE = Piece("tag")
"""Stands where characters were removed, until the spaces, tags and lines that they leave empty are gone too."""


def _tidied(pieces: list[Piece]) -> list[Piece]:
    if _HOLE not in pieces:
        return pieces
    emptied = {
        index
        for pair in tag_pairs(pieces).items()
        if _HOLE in (inside := pieces[pair[0] : pair[1]]) and not any(map(_is_ink, inside))
        for index in pair
    }
    kept: list[Piece] = []
    for line in lines_of(_tags_drawn_in([piece for index, piece in enumerate(pieces) if index not in emptied])):
        if _HOLE in line and not any(map(_is_ink, line)):
            if line[-1].kind != "break" and (breaks := [at for at, p in enumerate(kept) if p.kind == "break"]):
                del kept[breaks[-1]]
            kept += [piece for piece in line if piece.kind in ("tag", "voice") and piece != _HOLE]
        else:
            kept += _closed_up(line)
    return kept


def _tags_drawn_in(pieces: list[Piece]) -> list[Piece]:
    """Where a style lost its first or last word, move its tag past the spaces and breaks to the words that remain."""
    pairs, result = tag_pairs(pieces), list[Piece]()
    partners = pairs | {close: opening for opening, close in pairs.items()}
    for _, group in groupby(
        range(len(pieces)), lambda at: _is_ink(pieces[at]) or pieces[at].kind in ("label", "voice")
    ):
        run = list(group)
        if any(pieces[at] == _HOLE for at in run):
            sides = {at: (partners[at] > run[-1]) - (partners[at] < run[0]) for at in run if at in partners}
            run = [at for _, at in sorted((sides.get(at, 0), at) for at in run)]
        result += [pieces[at] for at in run]
    return result


def _closed_up(line: list[Piece]) -> Iterator[Piece]:
    """Leave at most one space where words were removed, and none at either end of the line."""
    runs = [list(run) for _, run in groupby(line, _is_ink)]
    for number, run in enumerate(runs):
        spaces = [index for index, piece in enumerate(run) if piece.kind == "text" and piece.text.isspace()]
        extra = spaces[0 < number < len(runs) - 1 :] if _HOLE in run else []
        yield from (piece for index, piece in enumerate(run) if piece != _HOLE and index not in extra)


def marked(letters: Sequence[Piece], spans: Sequence[Span], markup: Markup) -> list[Piece]:
    """Return a cue that spells the spans, with a mark around the body of each that is marked."""
    result = list(letters)
    for span, places in reversed(list(zip(spans, locate(letters, [span.text for span in spans]), strict=True))):
        body = places[len(unspaced(span.opening)) : len(places) - len(unspaced(span.closing))]
        if body and span.kind in ("marked", "sounds"):
            result[body[0] : body[-1] + 1] = [*markup.mark, *result[body[0] : body[-1] + 1], *markup.end_of_mark]
    return result


def unmarked(pieces: Sequence[Piece]) -> list[Piece]:
    """Return the pieces without underlines, which are how a file that earmark wrote has its marks."""
    marks = (pair for pair in tag_pairs(pieces).items() if pieces[pair[0]].raw.lower() in ("<u>", "<c.doubt>"))
    gone = {index for pair in marks for index in pair}
    return [piece for index, piece in enumerate(pieces) if index not in gone]
