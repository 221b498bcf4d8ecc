"""A transcript in each of the API's response formats."""

import json
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from string import ascii_uppercase

from starlette.responses import JSONResponse, PlainTextResponse, Response

from earmark.formats.write import write
from earmark.options import Style
from earmark.text.languages import language_name
from earmark.transcript import Seconds, Segment, Transcript, Word
from earmark.web.openai_api.parameters import Parameters

Json = dict[str, object]

_LEAST_CONFIDENCE = 1e-6  # JSON cannot hold the logarithm of 0
_SEEK_STEPS_A_SECOND = 100
_UNSPOKEN = '.,;:!?…¿¡"«»“”„()[] \u00a0\u202f'


def respond(transcript: Transcript, seconds: Seconds, asked: Parameters) -> Response:
    if asked.stream:
        events = "".join(f"data: {json.dumps(event)}\n\n" for event in _events(transcript, asked))
        return Response(f"{events}data: [DONE]\n\n", media_type="text/event-stream")
    usage = {"usage": {"type": "duration", "seconds": math.ceil(seconds)}}
    whole: Json = {"task": "transcribe", "duration": round(seconds, 3), "text": transcript.text}
    match asked.response_format:
        case "text":
            return PlainTextResponse(f"{transcript.text}\n")
        case "srt" | "vtt" as kind:
            return PlainTextResponse(write(_without_speakers(transcript), kind, Style(marks="none"), ""))
        case "verbose_json":
            return JSONResponse(whole | _details(transcript, asked.granularities) | usage)
        case "diarized_json":
            return JSONResponse(whole | {"segments": _diarized(transcript)} | usage)
    return JSONResponse(_summary(transcript, asked) | usage)


def _without_speakers(transcript: Transcript) -> Transcript:
    segments = (replace(segment, speaker=None, speaker_confidence=None) for segment in transcript.segments)
    return replace(transcript, segments=tuple(segments))


def _summary(transcript: Transcript, asked: Parameters) -> Json:
    codes = dict.fromkeys(segment.language or transcript.language for segment in transcript.segments)
    summary: Json = {"text": transcript.text, "languages": [{"code": code} for code in codes]}
    return summary | ({"logprobs": _logprobs(transcript.words, opens=True)} if asked.logprobs else {})


def _details(transcript: Transcript, granularities: Sequence[str]) -> Json:
    details: Json = {"language": language_name(transcript.language) if transcript.language else "unknown"}
    if "segment" in granularities:
        details["segments"] = [_segment(number, segment) for number, segment in enumerate(transcript.segments)]
    if "word" in granularities:
        details["words"] = list(map(_word, transcript.words))
    return details


def _word(word: Word) -> Json:
    """OpenAI's words have no punctuation. A sign that is spoken, such as that of `20%`, stays."""
    text = word.text.strip(_UNSPOKEN) or word.text
    return {
        "word": text,
        "start": word.start,
        "end": word.end,
        "confidence": word.confidence,
        "doubtful": word.doubtful,
    }


def _segment(number: int, segment: Segment) -> Json:
    """Whisper's figures, by which clients drop bad segments, come from the words' confidences and from the text."""
    content = segment.text.encode()
    return {
        "id": number,
        "seek": round(segment.start * _SEEK_STEPS_A_SECOND),
        "start": segment.start,
        "end": segment.end,
        "text": f" {segment.text}",  # clients join Whisper's segments with nothing between them
        "tokens": [],
        "temperature": 0.0,
        "avg_logprob": round(fmean(map(_logprob, segment.words)), 6),
        "compression_ratio": round(len(content) / len(zlib.compress(content)), 6),
        "no_speech_prob": round(math.prod(1 - (word.confidence or 0) for word in segment.words), 6),
    }


def _logprob(word: Word) -> float:
    return round(math.log(max(word.confidence or 0, _LEAST_CONFIDENCE)), 6)


def _logprobs(words: Sequence[Word], *, opens: bool) -> list[Json]:
    """Each word is a token, with a space before it unless it `opens` the transcript."""
    tokens = [word.text if opens and not place else f" {word.text}" for place, word in enumerate(words)]
    return [
        {"token": token, "logprob": _logprob(word), "bytes": list(token.encode())}
        for token, word in zip(tokens, words, strict=True)
    ]


def _diarized(transcript: Transcript) -> list[Json]:
    speakers = dict.fromkeys(segment.speaker for segment in transcript.segments)
    letters = {speaker: ascii_uppercase[n % 26] * (n // 26 + 1) for n, speaker in enumerate(speakers)}
    return [
        {
            "type": "transcript.text.segment",
            "id": f"seg_{number}",
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "speaker": letters[segment.speaker],
        }
        for number, segment in enumerate(transcript.segments)
    ]


def _events(transcript: Transcript, asked: Parameters) -> Iterator[Json]:
    """The events are sent together, since words and speakers may change until the whole recording has been heard."""
    if asked.response_format == "diarized_json":
        yield from _diarized(transcript)
    else:
        for number, segment in enumerate(transcript.segments):
            delta: Json = {"type": "transcript.text.delta", "delta": " " * bool(number) + segment.text}
            yield delta | ({"logprobs": _logprobs(segment.words, opens=not number)} if asked.logprobs else {})
    yield {"type": "transcript.text.done"} | _summary(transcript, asked)
