"""Made-up conversations, in the form that earmark's recogniser gives them."""

import earmark
from earmark import Segment, Transcript, Word

INTERVIEW = """
Anne: Vous êtes né au moulin de *Quéron.
Léo: Ouais.
Anne: Et la rivière passait devant la ferme.
Léo?: Oui.
Léo: La grande crue a emporté le pont de *Quéron.
Anne: La grande crue de janvier.
Léo: Voilà.
"""


def sentence(speaker, text, start):
    """A word every 0.4 s. A leading * makes a word doubtful, and a final ? makes the speaker doubtful."""
    words = tuple(
        Word(w.lstrip("*"), round(at, 3), round(at + 0.36, 3), 0.2 if w[0] == "*" else 0.99, w[0] == "*")
        for w, at in ((word, start + 0.4 * n) for n, word in enumerate(text.split()))
    )
    confidence = 0.55 if speaker.endswith("?") else 0.95
    return Segment(words[0].start, words[-1].end, words, speaker.rstrip("?"), speaker_confidence=confidence)


def conversation(script, pause=0.3, start=0.0):
    """Each line is `speaker: sentence`."""
    segments = []
    for line in script.strip().splitlines():
        segments.append(sentence(*line.split(": "), segments[-1].end + pause if segments else start))
    return ours(segments)


def ours(segments):
    return Transcript("fr", tuple(sorted(segments, key=lambda segment: segment.start)), origin="earmark/boosted")


def as_json(transcript):
    return earmark.render(transcript, "json")


def script_of(transcript):
    return "\n".join(f"{s.speaker}{'?' * s.speaker_doubtful}: {s.text}" for s in transcript.segments)
