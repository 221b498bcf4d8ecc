"""Telling a speaker's name at the start of a line from words that were said.

One line seldom settles it, so each line's possible label is judged by the labels of the whole text.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from earmark.captions.voices import NUMBERED
from earmark.formats.terms.entries import PARTICLES
from earmark.formats.typed.stamps import STAMP, SURE
from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import ends_sentence, fold, printable

Layout = Literal["colon", "column", "dash", "letter", "brackets", "alone"]

_MOST_NAME_WORDS = 5
_NAME = r"(?P<name>[^\W\d_][\w .,'’&#/+-]{0,58}?)(?: ?\((?P<aside>[^\W\d][^()]{0,40})\))?(?: ?\?)?"
_AFTER_NAME = rf"(?:[ \t]{{0,9}}[-–—|,•·]?[ \t]{{0,9}}(?P<stamp>{STAMP}))?"
_LAYOUTS: dict[Layout, re.Pattern[str]] = {
    "colon": re.compile(rf"[*_]{{0,2}}{_NAME}[*_]{{0,2}}{_AFTER_NAME} {{0,3}}[:：](?!//|(?<=\d:)\d)[*_]{{0,2}}"),
    "alone": re.compile(rf"[*_]{{0,2}}{_NAME}(?<![.,])[*_]{{0,2}}{_AFTER_NAME}$"),
    "column": re.compile(rf"{_NAME}(?:{_AFTER_NAME} ?\t| {{1,9}}(?P<sure>{SURE}) )"),
    "letter": re.compile(r"(?P<name>[QAR])\d{0,3}(?:[.)/]| ?[-–—])(?: ?[-–—])?(?=\s)"),
    "dash": re.compile(rf"{_NAME}\.?{_AFTER_NAME} (?:[-–—]|--)\s"),
    "brackets": re.compile(rf"[\[<]{_NAME}[\]>]{_AFTER_NAME}:?(?!\S)"),
}
_ROLE = re.compile(
    r"(?:l[ea] |l['’]|the )?(?:interviewe[er]|intervieweu(?:r|se)|interviewe|narrat(?:or|eur|rice)|respondent|temoin"
    r"|enquet(?:eur|rice|ee?)|participante?|moderat(?:or|eur|rice)|informa(?:nt|teur|trice)|researcher|chercheu(?:r|se)"
    r"|speaker|spk|locut(?:eur|rice)|intervenante?|host|guest|unknown|inconnu|question|answer|reponse|int)[ _#]*\d*"
    r"|moi|lui|elle|me|him|her"
)
_NO_NAMES = frozenset(
    """
    note notes nb n.b ps p.s warning example examples source sources nota remarque remarques exemple attention resultat
    result bref conclusion summary resume keywords listen look well remember ecoute ecoutez said says asked dit disait
    demande first second third premierement deuxiemement chapter chapitre part partie page tape side cassette face
    laughs laughter laughing pause silence music inaudible crosstalk applause rire rires musique right sure mm hmm uh um
    euh bon accord merci thanks hello bonjour transcript transcription
    """.split()
)
_FIELD = re.compile(
    r"(?:(?:date|place|location|lieu|duration|duree|length|title|titre|project|projet|collection|subject|sujet|file"
    r"|fichier|language|langue|reference|cote|accession|session|time|heure|recorded|enregistre|transcri|speakers"
    r"|participants|present|interviewed|interview|entretien|audio|recording|enregistrement|name|nom)"
    r"(?:s|e|ed|bed|ber|t|te|pt|ption|pteur|ptrice|ptionist)?(?: [^:]{1,30})?) ?[:\t]"
)
_ARTICLES = PARTICLES | {"the", "l", "d", "and", "et", "sa", "son", "his", "her"}
_FUNCTION_WORDS = (STOP_WORDS["en"] | STOP_WORDS["fr"]) - {"ben", "will", "don"}


@dataclass(frozen=True, slots=True)
class Label:
    """What may be a speaker's name at the start of a line, and the `text` that follows it."""

    layout: Layout
    name: str
    aside: str
    """What follows the name in parentheses, such as initials."""
    stamp: str
    text: str

    @property
    def key(self) -> str:
        return fold(self.name).replace(".", "")


def possible_label(line: str) -> Label | None:
    plain = line[:200].replace("\u00a0", " ").replace("\u202f", " ")
    for layout, pattern in _LAYOUTS.items():
        if (found := pattern.match(plain)) and _may_be_name(name := printable(found["name"])):
            parts = found.groupdict("")
            stamp = parts.get("stamp") or parts.get("sure", "")
            return Label(layout, name, parts.get("aside", ""), stamp, line[found.end() :].strip())
    return None


def is_field(line: str) -> bool:
    """Whether the line is like those of a title block, such as `Date: 3 May 1998` or `Interviewer: Ann Lee`."""
    if _FIELD.match(fold(line[:80])):
        return True
    label = possible_label(line)
    return bool(label and is_role(label.name) and _is_capitalised(label.text) and not ends_sentence(label.text))


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(fold(name)) or re.fullmatch(NUMBERED, name))


def _may_be_name(name: str) -> bool:
    if is_role(name):
        return True
    words = re.findall(r"[^\s'’,]+", name)
    spelled = {fold(word).rstrip(".") for word in words if not (word.isupper() and len(word.rstrip(".")) <= 3)}
    if len(words) > _MOST_NAME_WORDS or spelled & _NO_NAMES or fold(name) in ("nb", "n.b.", "ps", "p.s.", "ok"):
        return False
    return not (spelled - _ARTICLES) & _FUNCTION_WORDS and not _FIELD.match(f"{fold(name)}:")


def _is_capitalised(text: str) -> bool:
    words = [word for word in text.replace("’", "'").split() if word not in _ARTICLES]
    return bool(words) and not any(word.rpartition("'")[2][:1].islower() and word[0].islower() for word in words)


def speakers_labels(labels: Sequence[Label | None], opens: Sequence[bool], stamped: Sequence[bool]) -> list[bool]:
    """Return whether each line's label names a speaker.

    `opens` says which lines may open a paragraph, and `stamped` which begin with a stamp.
    """
    found = [(n, label) for n, label in enumerate(labels) if label and _has_speech(labels, stamped, n)]
    counts = Counter(label.key for _, label in found)
    by_layout: defaultdict[Layout, list[tuple[int, Label]]] = defaultdict(list)
    for place, label in found:
        by_layout[label.layout].append((place, label))
    known: set[tuple[Layout, str]] = set()
    for layout, own in by_layout.items():
        timed = {label.key for place, label in own if label.stamp or stamped[place]}
        named = [(place, label) for place, label in own if _is_capitalised(label.name) or is_role(label.name)]
        repeated = {label.key for _, label in (own if layout == "colon" else named) if counts[label.key] > 1}
        roles = {label.key for _, label in named if is_role(label.name) or (layout == "colon" and label.name.isupper())}
        lower_case = sum(label.text[:1].islower() for _, label in own) > len(own) / 2
        once = {
            label.key for place, label in named if opens[place] and (lower_case or not label.text[:1].islower())
        } - repeated
        usual = len(own) >= sum(opens) / (2 if layout != "alone" else 4)
        if layout in ("colon", "column"):
            is_dialogue = bool(repeated or roles or timed & once) or (usual and len(once) > 1)
            keys = repeated | roles | once if is_dialogue else set()
        elif layout == "letter":
            keys = {label.key for _, label in own} if "q" in counts and len(repeated | once) > 1 else set()
        elif layout == "brackets":
            keys = repeated | once if usual and len(repeated | once) > 1 else repeated & timed
        else:
            keys = repeated if len(repeated | roles) > 1 else set()
            keys |= roles | ((repeated | once) & timed if layout == "alone" or keys else set())
            keys |= {label.key for _, label in named if keys and layout == "alone" and label.name.isupper()}
        known |= {(layout, key) for key in keys}
    everywhere = {key for _, key in known}
    accepted = {place for place, label in found if (label.layout, label.key) in known}
    accepted |= {place for place, label in found if label.layout in ("colon", "column") and label.key in everywhere}
    return [place in accepted for place in range(len(labels))]


def _has_speech(labels: Sequence[Label | None], stamped: Sequence[bool], place: int) -> bool:
    """A name on its own line needs a next line that is not the start of another turn."""
    label = labels[place]
    if label and label.layout == "alone":
        following = labels[place + 1] if place + 1 < len(labels) else label
        is_turn = following and (following is label or following.stamp or following.layout == "colon")
        return not (is_turn and (following is label or not label.stamp)) and not (stamped[place] and stamped[place + 1])
    return True


def full_names(labels: Sequence[Label]) -> dict[str, str]:
    """Map each label's key to the speaker's name. Typists often give a name in full once, and then its initials."""
    names = {label.key: label.name for label in reversed(labels)}
    counts = Counter(label.key for label in labels)
    first = {label.key: place for place, label in reversed(list(enumerate(labels)))}
    meanings = defaultdict(set)
    for label in labels:
        if label.aside.isupper():
            meanings[fold(label.aside).replace(".", "")].add(label.key)
        if counts[label.key] == 1 and len(words := re.findall(r"[^\W\d]+", label.key)) > 1:
            for short in ("".join(word[0] for word in words), words[0][0] + words[-1][0], words[-1]):
                meanings[short].add(label.key)
    for short, (key, *others) in meanings.items():
        if short in names and not others and first[key] < first[short]:
            names[short] = names[key]
    return names
