"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from earmark import options

FORMATS = "|".join(get_args(options.Format))

Archive = Annotated[Path, Argument(metavar="ARCHIVE", readable=False, help="The archive's file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Host = Annotated[str, Option(help="0.0.0.0 opens the page to other machines, behind a token.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")]
Language = Annotated[
    str | None, Option("--language", "-l", metavar="CODE", help="Such as fr or en. Detected if not given.")
]
Formats = Annotated[
    list[str] | None,
    Option(
        "--format",
        "-f",
        metavar=FORMATS,
        help="By default the output's ending says, or else text. Repeat it to fill a folder with several.",
    ),
]
Marks = Annotated[
    options.Marks | None,
    Option("--marks", "-m", help="How to show doubt. By default underline, and none in text sent to a file or a pipe."),
]
Outputs = Annotated[
    list[str] | None,
    Option("--output", "-o", metavar="FILE|DIR", help="Where to write, instead of standard output. May be repeated."),
]
Overwrite = Annotated[
    bool,
    Option("--overwrite", help="Replace a file that exists, instead of keeping it beside the new one as NAME.bak."),
]
Track = Annotated[
    int | None, Option(metavar="N", min=1, help="The audio track to hear, from 1. By default all but the alternatives.")
]
Threshold = Annotated[
    str | None,
    Option(metavar="T", help="Which words are doubtful: a confidence, sparse, eer, precision=P, recall=R or share=S."),
]
Reference = Annotated[Path | None, Option(help="What was really said, for oracle marks.")]
Alphabet = Annotated[options.Alphabet, Option(help="How phonetic marks write sounds.")]
Beside = Annotated[bool, Option("--beside", help="Keep doubtful words, and put their sounds beside them.")]
LineLength = Annotated[int, Option(help="Characters to a subtitle's line.")]
ReadingSpeed = Annotated[float, Option(help="Most characters a second in a subtitle.")]
ShortestCue = Annotated[float, Option(help="Fewest seconds that a subtitle stays.")]
Measure = Annotated[options.Measure, Option(help="The confidence measure.")]
Past = Annotated[float, Option(help="The local measure's seconds before the word.")]
Future = Annotated[float, Option(help="The local measure's seconds after the word.")]
Eta = Annotated[float, Option(help="The paper's flexibility factor.")]
Estimator = Annotated[Path | None, Option(help="A file from `earmark train confidence`.")]
Lock = Annotated[Path | None, Option(help="A file from `earmark train lock`.")]
Model = Annotated[Path | None, Option(help="A folder with the model's files, instead of the hub.")]
Threads = Annotated[int | None, Option(min=1, max=256, help="Cores to use. By default all, up to 8.")]
