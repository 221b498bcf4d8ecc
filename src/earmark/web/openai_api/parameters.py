"""Reading the fields of a request for a transcription."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from earmark.errors import EarmarkError
from earmark.formats.terms.prompts import prompt_terms
from earmark.formats.vocabulary import vocabulary_of
from earmark.text.languages import recognised_language
from earmark.text.vocabulary import MOST_TERMS, Vocabulary
from earmark.web.openai_api.errors import ApiError

_FORMATS = ("json", "text", "srt", "vtt", "verbose_json", "diarized_json")
_STREAMED_FORMATS = ("json", "text", "diarized_json")
_INDEX = re.compile(r"\[\d*\]$")  # clients write a list's items as `name[]`, `name[0]` or just `name`


@dataclass(frozen=True, slots=True)
class Parameters:
    response_format: str = "json"
    granularities: Sequence[str] = ("segment",)
    logprobs: bool = False
    stream: bool = False
    language: str | None = None
    prompt: str = ""
    keywords: Vocabulary = Vocabulary()  # noqa: RUF009 - it is immutable

    def vocabulary(self) -> Vocabulary:
        room = MOST_TERMS - len(self.keywords)
        return self.keywords.plus(prompt_terms(self.prompt, self.language)[:room]) if self.prompt else self.keywords


class _Fields:
    """A form's values by name. An empty value counts as none, since clients send one for a setting left blank."""

    def __init__(self, items: Iterable[tuple[str, str]]) -> None:
        self._values: defaultdict[str, list[str]] = defaultdict(list)
        for name, value in items:
            if value.strip():
                self._values[_INDEX.sub("", name)].append(value.strip())

    def all(self, name: str, choices: Sequence[str] = ()) -> list[str]:
        for value in self._values[name]:
            if choices and value not in choices:
                raise _invalid(name, f"{name} must be {' or '.join(choices)}, not '{value[:40]}'")
        return self._values[name]

    def one(self, name: str, choices: Sequence[str] = ()) -> str:
        values = set(self.all(name, choices))
        if len(values) > 1:
            raise _invalid(name, f"{name} is given more than once")
        return values.pop() if values else ""


def read_parameters(items: Iterable[tuple[str, str]]) -> Parameters:
    """Refuse whatever asks for something that the response would lack. Other fields, `model` too, change nothing."""
    fields = _Fields(items)
    kind = fields.one("response_format", _FORMATS) or "json"
    granularities = fields.all("timestamp_granularities", ("word", "segment")) or ["segment"]
    logprobs = bool(fields.all("include", ("logprobs",)))
    stream = fields.one("stream", ("true", "false", "True", "False", "1", "0")) in ("true", "True", "1")
    for name, asked, formats in (
        ("timestamp_granularities", "word" in granularities, ("verbose_json",)),
        ("include", logprobs, ("json",)),
        ("stream", stream, _STREAMED_FORMATS),
    ):
        if asked and kind not in formats:
            raise _invalid(name, f"{name} needs response_format to be {' or '.join(formats)}, not {kind}")
    for name in ("known_speaker_names", "known_speaker_references"):
        if fields.all(name):
            message = "earmark cannot recognise speakers from samples; diarized_json calls them A, B and so on"
            raise ApiError(message, 400, name, "unsupported_parameter")
    _check_temperature(fields.one("temperature") or "0")
    with _blaming("keywords"):
        keywords = vocabulary_of(fields.all("keywords"))
    return Parameters(kind, granularities, logprobs, stream, _language(fields), fields.one("prompt"), keywords)


def _language(fields: _Fields) -> str | None:
    """Return the one language that is named. Where several are, each part of the recording has its own detected."""
    single, several = fields.one("language"), fields.all("languages")
    if single and several:
        raise _invalid("languages", "send language or languages, but not both")
    with _blaming("languages" if several else "language"):
        codes = {recognised_language(name) for name in several or [single] if name.lower() not in ("", "auto")}
    return codes.pop() if len(codes) == 1 else None


def _check_temperature(text: str) -> None:
    try:
        valid = 0 <= float(text) <= 1
    except ValueError:
        valid = False
    if not valid:
        raise _invalid("temperature", f"temperature must be a number from 0 to 1, not '{text[:40]}'")


def _invalid(name: str, message: str) -> ApiError:
    return ApiError(message, 400, name, "invalid_value")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except EarmarkError as error:
        raise _invalid(name, str(error)) from error
