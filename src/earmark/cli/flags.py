"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from earmark import options

FORMATS = "FORMAT"
FORMAT_NAMES = ", ".join(get_args(options.Format))
LATTICE_MEASURES_HELP = (
    "Local is a word's probability against rival words in the seconds around it, sentence is the same over the whole "
    "sentence, and frame is a likelihood ratio that uses no later word."
)
_LANGUAGE_HELP = "The language, such as fr or en. It is detected if not given."
_FORMAT_HELP = f"One of {FORMAT_NAMES}. By default the output's extension decides, or else text. May be repeated."
_MARKS_HELP = (
    "How to show doubtful words: underlined, or spelled as they sound (phonetic). Oracle shows the words that are "
    "really wrong, given a reference. By default underline, but none in CSV, or in text sent to a file or a pipe."
)
_THRESHOLD_HELP = (
    "Which words are doubtful: those under a confidence such as 0.5; sparse (few marks; the default for audio); eer "
    "(right words are marked as often as wrong ones are missed); precision=P (that share of marked words is wrong); "
    "recall=R (that share of wrong words is marked); or share=S (that share of all words is marked)."
)
_MEASURE_HELP = f"Boosted is a trained confidence model, and live its form for captions. {LATTICE_MEASURES_HELP}"
_TRACK_HELP = "The audio track to use, from 1. By default all, except extras and those in other languages."
_SPEAKERS_HELP = "How many people speak. By default earmark finds out. 1 turns the labels off."
_VOCABULARY_HELP = (
    "Names and terms to expect: a list with one a line, such as `Siobhán = shivon`, a spreadsheet's CSV, or a "
    "document to take the rare words from. May be repeated."
)
_TIMES_HELP = "Start each paragraph with its time. By default a Word file does, and plain text does not."
_READING_SPEED_HELP = "The most characters a second that a subtitle asks of its reader."
_SHORTEST_CUE_HELP = "The fewest seconds that a subtitle stays on the screen."
_ETA_HELP = "How far apart two guesses of a word may be and still count as one, as a share of its duration."


def output(metavar: str, help: str) -> object:
    """Return an --output option. Its type should be a list, or a repeated option would silently keep only the last."""
    return Option("--output", "-o", metavar=metavar, help=help)


def inputs(metavar: str, help: str) -> object:
    """Return an argument for paths that the parser leaves unchecked, so that earmark reports each unreadable one."""
    return Argument(metavar=metavar, readable=False, help=help)


Archive = Annotated[Path, inputs("ARCHIVE", "The archive's file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Host = Annotated[str, Option(help="The address to listen on. 0.0.0.0 lets in other machines that have the link.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on. 0 takes any free one.")]
Language = Annotated[str | None, Option("--language", "-l", metavar="CODE", help=_LANGUAGE_HELP)]
Formats = Annotated[list[str] | None, Option("--format", "-f", metavar=FORMATS, help=_FORMAT_HELP)]
Marks = Annotated[options.Marks | None, Option("--marks", "-m", help=_MARKS_HELP)]
Outputs = Annotated[list[str] | None, output("FILE|DIR", "Write here instead of to standard output. May be repeated.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing file, instead of keeping it as NAME.bak.")]
Track = Annotated[int | None, Option(metavar="N", min=1, help=_TRACK_HELP)]
Speakers = Annotated[int | None, Option(metavar="N", min=1, max=options.MOST_SPEAKERS, help=_SPEAKERS_HELP)]
Vocabulary = Annotated[list[Path] | None, Option("--vocabulary", metavar="FILE", readable=False, help=_VOCABULARY_HELP)]
Threshold = Annotated[str | None, Option(metavar="T", help=_THRESHOLD_HELP)]
Reference = Annotated[Path | None, Option(help="A file of what was really said, to mark the words that are wrong.")]
Alphabet = Annotated[options.Alphabet, Option(help="Write phonetic marks in plain letters, or in phonetic symbols.")]
Beside = Annotated[bool, Option("--beside", help="With phonetic marks, keep the words and put their sounds after.")]
Times = Annotated[bool | None, Option("--times/--no-times", show_default=False, help=_TIMES_HELP)]
LineLength = Annotated[int | None, Option(show_default="42", help="The most characters on a subtitle's line.")]
ReadingSpeed = Annotated[float | None, Option(show_default="20", help=_READING_SPEED_HELP)]
ShortestCue = Annotated[float | None, Option(show_default="1", help=_SHORTEST_CUE_HELP)]
Measure = Annotated[options.Measure, Option(help=_MEASURE_HELP)]
Past = Annotated[float, Option(help="How many seconds before a word the local measure looks at.")]
Future = Annotated[float, Option(help="How many seconds after a word the local measure looks at.")]
Eta = Annotated[float, Option(help=_ETA_HELP)]
Estimator = Annotated[Path | None, Option(help="Your own confidence model, from `earmark train confidence`.")]
Lock = Annotated[Path | None, Option(help="A file from `earmark train lock`, which keeps speech in one language.")]
SpeakerModel = Annotated[Path | None, Option(help="Your own speaker model, from `earmark train speakers`.")]
Model = Annotated[Path | None, Option(help="A folder with the speech model's files, instead of downloading them.")]
Threads = Annotated[int | None, Option(min=1, max=256, help="How many cores to use. By default all, up to 8.")]
