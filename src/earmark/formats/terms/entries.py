"""One entry of a list of terms: `Written`, or `Written = as it sounds`, with whatever people type around it."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager

from earmark.errors import EarmarkError
from earmark.formats.fields import FormatError
from earmark.text.stopwords import STOP_WORDS
from earmark.text.vocabulary import MOST_TERM_LETTERS, MOST_TERM_WORDS, Term
from earmark.text.words import fold, printable

PARTICLES = frozenset("al bin da de del della den der des di du el ibn la le of van von".split())
"""The words that keep a small letter inside a name."""

_LINKS = PARTICLES | frozenset("a an and at au aux en et for in les on pour sur the to".split())
_SENTENCE_WORDS = (STOP_WORDS["en"] | STOP_WORDS["fr"]) - _LINKS
_MARKER = re.compile(
    r"(?:(?:[•◦▪▫■□●○‣⁃·➢➤►✓✔☐☑\ue000-\uf8ff]|-(?=[^\W\d])|[-–—*+>]+(?=\s)|\[[ xX]?\]"
    r"|\(?\d{1,5}(?:\s?[-–](?=\s)|\)|\.(?!\d))|\(?[a-z]\)|[a-z]\.(?=\s))\s*)+"
)
_PASTED = re.compile(r"\x1b\[[\d;]*m|</?(?:b|i|u|em|strong|br) ?/?>|\u200b")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,5});")
_COMMENT = re.compile(r"(?:^|\s)(?:#(?=\s|$)|//).*|^#.*")
_PAIRS = ('""', "''", "“”", "‘’", "«»", "„“", "``", "**", "__")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"|“[^“”]*”|«[^«»]*»')
_REMARK = re.compile(r"\s[(\[]([^()\[\]]*)[)\]]")
_PRONOUNCED = re.compile(r"(?:pronounced|sounds like|say|se prononce|prononc(?:é|ée|er|ez))\b\W*(.+)", re.IGNORECASE)
_GLOSS = re.compile(r":\s|\s[-–—]\s")
_ARROW = re.compile(r"[-=]>|[→⇒]")
_LAST_STOP = re.compile(r"(?<=[^\W\d_]{3})(?<!\bInc)(?<!\bLtd)(?<!\bCorp)\.$|\s*(?:…|\.\.\.)$")
_LIKE_A_SENTENCE = 4


def term_of(text: str) -> Term:
    """Return the term that is typed as `Written` or as `Written = as it sounds`."""
    written, _, sound = text.partition("=")
    return Term(written, sound)


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def bare(line: str) -> str:
    """Return a line without its bullet, its number, its comment, and any markup that was pasted with it."""
    line = printable(_ENTITY.sub(lambda found: html.unescape(found[0]), _PASTED.sub("", line))).strip()
    line = line[marker.end() :] if (marker := _MARKER.match(line)) else line
    comment = _COMMENT.search(masked(line))
    return (line[: comment.start()] if comment else line).strip()


def masked(text: str) -> str:
    """Return text of the same length, in which no sign between quotes can be found."""
    return _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)


def unquoted(text: str) -> str:
    """Return the text without the quotes or Markdown's emphasis around it."""
    text = text.strip()
    while len(text) > 1 and (pair := text[0] + text[-1]) in _PAIRS and len(text) <= 3 * MOST_TERM_LETTERS:
        if pair == '""':
            return text[1:-1].replace('""', '"').strip() if _QUOTED.fullmatch(text) else text
        text = text[1:-1].strip()
    return text


def is_name(text: str) -> bool:
    """Whether each word has a capital, or is a word that links the parts of a name."""
    words = text.split()
    return text != text.lower() and all(word != word.lower() or word in _LINKS or word.isdigit() for word in words)


def is_too_long(text: str) -> bool:
    return len(text) > MOST_TERM_LETTERS or len(text.split()) > MOST_TERM_WORDS


def is_sentence(entry: str) -> bool:
    """Whether an entry reads as running text, and not as a name or a phrase."""
    if _QUOTED.fullmatch(written := entry.partition("=")[0].strip()):
        return is_too_long(unquoted(written))
    words = (written := _REMARK.sub("", written)).split()
    worded = written.endswith((".", "?", "!")) and not is_name(written)
    worded |= any(word.islower() and fold(word) in _SENTENCE_WORDS for word in words)
    return is_too_long(written) or (sum(map(has_letters, words)) >= _LIKE_A_SENTENCE and worded)


def terms_in(entry: str) -> Iterator[Term]:
    """Yield an entry's terms. Remarks and definitions are left out, but an acronym in brackets is a term too."""
    if arrow := _ARROW.search(masked(entry)):
        raise FormatError(f"'{arrow[0]}' could point either way; type it as `Written = as it sounds`")
    written, equals, sound = (unquoted(entry) if "=" not in masked(entry) else entry).partition("=")
    if not equals:
        written = entry
    elif not written.strip():
        raise FormatError("nothing comes before its '='; type it as `Written = as it sounds`")
    elif "=" in sound:
        raise FormatError("it has more than one '='; give each term a line of its own")
    acronyms = []
    if not _QUOTED.fullmatch(written := written.strip()):
        for remark in _REMARK.findall(written):
            if said := _PRONOUNCED.fullmatch(remark):
                sound = sound or said[1]
            elif remark.isalnum() and remark.isupper() and len(remark) > 2:
                acronyms.append(Term(remark))
        written = _LAST_STOP.sub("", _without_gloss(_REMARK.sub("", written)))
    if has_letters(written := unquoted(written)) or (sound.strip() and any(map(str.isdigit, written))):
        yield Term(written, unquoted(_REMARK.sub("", sound)).strip("/[]"))
    yield from acronyms


def _without_gloss(text: str) -> str:
    """Return the term in `osmosis: its definition`, and the name in `Teacher: Ada Lovelace`."""
    if not (sign := _GLOSS.search(masked(text))):
        return text
    before, after = text[: sign.start()].strip(), text[sign.end() :].strip()
    is_label = sign[0][0] == ":" and is_name(after) and " " not in before and not before.isupper()
    return after if is_label else before


@contextmanager
def on_line(number: int) -> Iterator[None]:
    """Put the line's number in front of the message of any error raised in the block."""
    try:
        yield
    except EarmarkError as error:
        raise FormatError(f"line {number}: {error}") from error
