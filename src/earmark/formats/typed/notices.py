"""Lines that a typist or a program adds about the recording or the document, and that nobody said."""

import re

from earmark.text.words import fold

_PAGE_NUMBER = re.compile(r"(?:page |p\. ?)\d{1,3}(?: (?:of|sur|/) \d{1,3})?|[-–] ?\d{1,3} ?[-–]|[-_=*~` ]{3,}")
_PROGRAMS_LINE = re.compile(
    r"transcribed by https?://\S+|.{1,60} (?:(?:started|stopped) transcription|a (?:commence|arrete) la transcription)"
)
_WHOLE = (
    r"(?:audio )?(?:recording|interview|transcript(?:ion)?|audio|file|call|enregistrement|entretien|entrevue|fichier)"
)
_PIECE = r"(?:tape|side|cassette|reel|disc|disk|cd|part|session|face|bande|bobine|partie|seance)"
_NUMBER = r"(?:\d{1,4}[a-d]?|[a-d]|[ivx]{1,4}|one|two|three|four|five|six|une?|deux|trois|quatre)"
_OF = r"(?:(?:of|de|du) )?(?:(?:the|la|l) )?(?:(?:first|second|third|premiere?|deuxieme|seconde) )?"
_EDGE = r"(?:end|start|begin|beginning|continuation|fin|debut|suite)"
_NUMBERED = rf"(?:{_PIECE}|{_WHOLE}) (?:no? )?{_NUMBER}(?: (?:of|sur) {_NUMBER})?"
_THING = rf"(?:{_NUMBERED}|{_PIECE}|{_WHOLE})"
_BREAK = rf"(?:{_EDGE} {_OF}{_THING}|{_NUMBERED}|{_THING} (?:ends|ended|begins|starts|concluded|concludes))"
_BREAKS = re.compile(rf"{_BREAK}(?: (?:{_BREAK}|{_OF}{_THING})){{0,3}}(?: \d+){{0,4}}")
_LAST_WORDS = re.compile(rf"(?:end|fin) {_OF}{_WHOLE}(?: \d+){{0,4}}|{_WHOLE} (?:ends|ended|concluded|concludes)")
_THE_END = re.compile(r"(?:the )?ends?|fin")
_CREDIT = re.compile(
    r"\W*(?:(?:transcribed|typed|proofread|transcript(?:ion)? (?:prepared|checked|edited)) by|(?:re)?transcrit par"
    r"|(?:re)?transcription (?:realisee |faite )?par|copyright (?:©|\(c\)|\d{4})) |©"
)
_LONGEST = 200


def is_furniture(text: str) -> bool:
    """Whether the line is a page number, a rule or a program's own notice."""
    plain = fold(text[:_LONGEST])
    return bool(_PAGE_NUMBER.fullmatch(plain) or _PROGRAMS_LINE.fullmatch(plain))


def is_notice(text: str) -> bool:
    """Whether the line is like `END OF TAPE 1`, `Side B` or `Transcribed by Ann Lee`."""
    return is_closing(text) or bool(_BREAKS.fullmatch(words := _words(text)) and _is_unspoken(text, words))


def is_closing(text: str) -> bool:
    """Whether the line is a notice that the speech is over."""
    words = _words(text)
    is_last = _LAST_WORDS.fullmatch(words) or _THE_END.fullmatch(words)
    return bool((is_last and _is_unspoken(text, words)) or (_CREDIT.match(fold(text[:_LONGEST])) and text[-1] != "?"))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(text))) if len(text) <= _LONGEST else ""


def _is_unspoken(text: str, words: str) -> bool:
    """`The end.` and `Side two?` are more likely to have been said than `THE END` and `End of tape.`"""
    if text[-1] == ":":  # a speaker's name
        return False
    return text.isupper() or text[-1] not in ".?!…," or (text[-1] == "." and bool(re.match(f"{_EDGE} ", words)))
