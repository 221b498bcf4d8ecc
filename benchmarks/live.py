"""Live captions, on an idle Linux machine: `live.py [pace] [hour] [replay] [silences] [readers] [peer]`.

Audio goes to standard input at the pace of speech. A word's delay runs from its end, as `transcribe` times it, to
the line that carries it; words that the two hear differently are left out of the delays.
"""

import asyncio
import json
import os
import shutil
import struct
import subprocess
import sys
import threading
import time
from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, EARMARK, RELEASES, cell, clips, processors, row, scored, whisper_model
from rapidfuzz.distance import Levenshtein

import earmark
from earmark.audio.decode import read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.evaluation.scoring.manifest import Clip
from earmark.evaluation.scoring.trials import read_references
from earmark.formats.json_lines import transcript_of
from earmark.formats.nist.common import first_choice
from earmark.pipeline.engine import Engine
from earmark.speakers.tracking import VoiceTracker
from earmark.streaming.recognizer import LiveRecognizer
from earmark.text.words import ends_sentence, word_key

SETS = os.environ.get("EARMARK_SETS", "long-en long-fr conversation/en conversation/fr conversation/es").split()
RATE, BLOCK = 16_000, 512
HOUR, PAUSE = 3600, 4
STREAM_HEADER = b".snd" + struct.pack(">5I", 24, 0xFFFFFFFF, 3, RATE, 1)  # Sun audio of unknown length


def recordings(name, language=None):
    """A manifest's clips or, for `conversation/LANGUAGE`, the recordings with words, each as one clip."""
    if "/" not in name:
        return clips(name)
    found, language = [], language or name[-2:]
    for stm in sorted((DATA / name).rglob("*.stm")):
        (reference,) = read_references(stm, language).values()
        text = " ".join(word for turn in reference.segments if not turn.ignored for word in first_choice(turn.text))
        audio = next(path for path in stm.parent.glob(f"{stm.stem}.*") if path != stm)
        found.append(Clip(audio, text, language, "", ""))
    return found


def usage(process):
    """Processor seconds so far, and resident megabytes."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK"), int(fields[23]) * os.sysconf(
        "SC_PAGESIZE"
    ) / 2**20


def stream(command, samples, pace=1.0):
    """Each line printed, with its time on the audio's clock; and that clock with the usage, every 2 s."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while not process.stderr.readline().startswith(b"Listening"):
            assert process.poll() is None
        began, used = time.monotonic(), []

        def feed():
            process.stdin.write(STREAM_HEADER)
            for start in range(0, len(samples), BLOCK):
                time.sleep(max(0, began + (start + BLOCK) / RATE / pace - time.monotonic()))
                process.stdin.write((np.clip(samples[start : start + BLOCK], -1, 1) * 32767).astype(">i2").tobytes())
                process.stdin.flush()
                if start >= len(used) * 2 * RATE:
                    used.append((start / RATE, *usage(process)))
            process.stdin.close()

        threading.Thread(target=feed).start()
        return [(time.monotonic() - began, json.loads(line)) for line in process.stdout], np.array(used)


def finals(lines):
    """The final words, when each became final, and when a word first showed in its place."""
    words, final, first = [], [], []
    for when, line in lines:
        if line["type"] == "word":
            words.append(earmark.Word(line["text"], line["start"], line["end"], line["confidence"]))
            final.append(when)
        shown = len(words) + (len(line["text"].split(" ")) if line["type"] == "partial" and line["text"] else 0)
        first = (
            first[:shown] + [when] * (shown - len(first))
            if line["type"] == "partial"
            else first + [when] * (shown - len(first))
        )
    return words, final, first


def delays(words, times, reference):
    same = Levenshtein.opcodes(
        *([word_key(word.text) for word in text] for text in (words, reference))
    ).as_matching_blocks()
    return [times[block.a + n] - reference[block.b + n].end for block in same for n in range(block.size)]


def quality(said, heard, files):
    live, file = scored(said, heard), scored(said, files)
    return [f"{cell(live, n) if n in live.figures else '–'} ({cell(file, n)})" for n in ("wer", "nce", "eer")]


def measure(name, said, command):
    heard, files, final, first, load = [], [], [], [], []
    for clip in said:
        samples, whole = read_audio(clip.audio), earmark.transcribe(clip.audio, clip.language).words
        lines, used = stream([*command, clip.language], samples)
        words, finished, shown = finals(lines)
        heard.append(words)
        files.append(whole)
        final += delays(words, finished, whole)
        first += delays(words, shown, whole)
        load.append(cores_in(used))
    report(name, said, heard, files, final, first, np.mean(load))


def cores_in(used):
    return np.ptp(used[:, 1]) / np.ptp(used[:, 0])


def report(name, said, heard, files, final, first, cores):
    times = (np.median(final), np.percentile(final, 95), np.median(first))
    row(name, *(f"{seconds:.2f} s" for seconds in times), *quality(said, heard, files), f"{cores:.2f}")


OURS = [*EARMARK, "live", "-", "--format", "jsonl", "--language"]
HEADINGS = (
    "Final, median",
    "95th percentile",
    "Provisional, median",
    "WER (file)",
    "NCE (file)",
    "EER (file)",
    "Cores",
)


def pace():
    """$EARMARK_CLIPS limits how many recordings of each set are played, and $EARMARK_SETS which sets."""
    row("Set", *HEADINGS)
    most = int(os.environ.get("EARMARK_CLIPS", 99))
    for (processor, prefix), name, (release, python) in product(processors().items(), SETS, RELEASES.items()):
        measure(f"{name}, {processor}, {release}", recordings(name)[:most], [*prefix, python, *OURS[1:]])
    _, used = stream([*OURS, "en"], np.random.default_rng(0).normal(0, 0.002, 20 * RATE))
    row("Room noise alone", f"{cores_in(used[1:]):.3f} cores")


def hour():
    """All the sets in one stream, played on for an hour with no language given, on the slowest processor."""
    said = {name: recordings(name) for name in SETS}
    everything = [clip for own in said.values() for clip in own]
    transcribed = earmark.Transcriber().transcribe_all(clip.audio for clip in everything)
    files = {clip.audio: transcript.words for clip, transcript in zip(everything, transcribed, strict=True)}
    sounds = [np.pad(read_audio(clip.audio), (PAUSE * RATE // 2,) * 2) for clip in everything]
    edges = pairwise(np.cumsum([0, *map(len, sounds)]) / RATE)
    spans = {clip.audio: span for clip, span in zip(everything, edges, strict=True)}
    with TemporaryDirectory() as folder:
        command = [*[*processors().values()][-1], *OURS[:-1], "-o", f"{folder}/hour.txt"]
        lines, used = stream(command, np.resize(np.concatenate(sounds), HOUR * RATE))
    words, finished, shown = finals(lines)
    row("Set", *HEADINGS)
    for name, own in said.items():
        heard, final, first = [], [], []
        for clip in own:
            start, end = spans[clip.audio]
            part = slice(*np.searchsorted([word.middle for word in words], (start, end)))
            heard.append(words[part])
            final += delays(words[part], np.array(finished[part]) - start - PAUSE / 2, files[clip.audio])
            first += delays(words[part], np.array(shown[part]) - start - PAUSE / 2, files[clip.audio])
        span = spans[own[0].audio][0], spans[own[-1].audio][1]
        cores = np.ptp(np.interp(span, used[:, 0], used[:, 1])) / (np.ptp(span) - PAUSE * len(own))
        report(name, own, heard, [files[clip.audio] for clip in own], final, first, cores)
    ends, again = np.array([word.end for word in words]), sum(map(len, sounds)) / RATE
    waits = np.array(finished) - ends
    twice = (waits[(ends > start) & (ends < start + HOUR - again)] for start in (0, again))
    row("The same speech, first and last", *(f"{np.median(w):.2f} s, {np.percentile(w, 95):.2f} s" for w in twice))
    tenths = np.interp(np.arange(1, 11) * HOUR / 10, used[:, 0], used[:, 2])
    row("Megabytes after each tenth", *(f"{megabytes:.0f}" for megabytes in tenths))


def replay():
    """A simulation of a machine that always keeps up, which gives the words and speakers without the wait."""
    engine, judge = Engine(), ConfidenceJudge(earmark.Confidence("live"))

    def captioned(audio, language):
        recognizer = LiveRecognizer(engine.model, engine.lock, judge, language, VoiceTracker(engine.head, None))
        return transcript_of(recognizer.replay(read_audio(audio)))

    row("Set", "WER (file)", "NCE (file)", "EER (file)", "Voices", "Wrong speaker", "Labels in mid-sentence")
    for name in SETS:
        said = recordings(name)
        heard = [captioned(clip.audio, clip.language) for clip in said]
        files = [earmark.transcribe(clip.audio, clip.language).words for clip in said]
        voices, wrong = [len({segment.speaker for segment in transcript.segments}) for transcript in heard], ""
        if "/" in name:
            with TemporaryDirectory() as stms, TemporaryDirectory() as folder:
                for clip, transcript in zip(said, heard, strict=True):
                    shutil.copy(clip.audio.with_suffix(".stm"), stms)
                    text = earmark.render(transcript, "json", name=clip.audio.stem)
                    Path(folder, f"{clip.audio.stem}.json").write_text(text, encoding="utf-8")
                wrong = cell(earmark.score(stms, folder, name[-2:]), "wrong_speaker")
        pairs = (pair for transcript in heard for pair in pairwise(transcript.segments))
        cuts = [not ends_sentence(before.text) for before, after in pairs if before.speaker != after.speaker]
        words = [transcript.words for transcript in heard]
        row(name, *quality(said, words, files), voices, wrong, f"{sum(cuts)} of {len(cuts)}")


def peer():
    """With Whisper base: on two cores, small falls minutes behind."""
    said = clips("long-en")[:1]
    row("Recogniser", *HEADINGS)
    os.environ["OMP_NUM_THREADS"] = str(os.cpu_count())
    script = str(Path(__file__).with_name("live_peer.py"))
    measure("WhisperLiveKit, base", said, [sys.executable, script, str(whisper_model("base"))])


def silences():
    """A simulation, faster than speech: the same 20 s every five minutes for two hours, over faint noise."""
    period = np.random.default_rng(0).normal(0, 0.0005, 300 * RATE).astype(np.float32)
    period[: 20 * RATE] += read_audio(clips("long-en")[0].audio)[: 20 * RATE]
    lines, used = stream([*OURS, "en"], np.tile(period, 24), pace=np.inf)
    words = finals(lines)[0]
    turns = [[word for word in words if (word.start + 1) // 300 == turn] for turn in range(24)]
    row("Words a turn", f"{min(map(len, turns))} to {max(map(len, turns))}")
    drifts = delays(turns[-1], [word.end - 23 * 300 for word in turns[-1]], turns[0])
    row("Drift of the last turn's words, median", f"{np.median(drifts):+.2f} s")
    row("Megabytes, at each tenth", " ".join(f"{megabytes:.0f}" for megabytes in used[359::360, 2]))


def readers():
    """How long after one reader alone the last of 200 has each word, while the recogniser runs on the same cores."""
    from websockets.asyncio.client import connect

    async def watch(count):
        command = [*EARMARK, "live", "-", "-l", "en", "-f", "jsonl", "--serve", "--port", "0"]
        process = await asyncio.create_subprocess_exec(*command, stdin=-1, stdout=-1, stderr=-1)
        await process.stderr.readline()  # the speaker's link comes before the readers'
        link = (await process.stderr.readline()).decode().split()[-1]
        arrivals = [[] for _ in range(count)]

        async def read(times):
            async with connect(link.replace("http", "ws", 1).replace("#", "captions?token=")) as socket:
                async for message in socket:
                    times += [time.monotonic()] * len(json.loads(message)["entries"])

        tasks = [asyncio.create_task(read(times)) for times in arrivals]
        await asyncio.sleep(2)
        samples, began = read_audio(clips("long-en")[0].audio)[: 30 * RATE], time.monotonic()
        process.stdin.write(STREAM_HEADER)
        for start in range(0, len(samples), BLOCK):
            await asyncio.sleep(began + (start + BLOCK) / RATE - time.monotonic())
            process.stdin.write((samples[start : start + BLOCK] * 32767).astype(">i2").tobytes())
        for task in tasks:
            task.cancel()
        process.terminate()
        ends = [
            line["end"]
            for line in map(json.loads, (await process.stdout.read()).splitlines())
            if line["type"] == "word"
        ]
        return np.median([max(times) - began - end for end, *times in zip(ends, *arrivals, strict=False)])

    for count in (1, 200):
        row(
            f"{count} readers",
            f"{asyncio.run(watch(count)) * 1000:.0f} ms from a word's end to the last reader, median",
        )


if __name__ == "__main__":
    for part in (pace, hour, replay, silences, readers, peer):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
