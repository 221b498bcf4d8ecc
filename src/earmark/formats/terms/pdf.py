"""The text of a PDF. A small PDF can unpack to gigabytes, so it is read by a process of its own, within limits."""

import subprocess
import sys

from earmark.formats.fields import FormatError

_MOST_SECONDS, _MOST_MEMORY = 60, 1 << 30


def read_pdf(content: bytes, most_characters: int) -> str:
    """Return the text, with a soft hyphen where a line broke a word. Reading stops soon after `most_characters`."""
    command = [sys.executable, "-P", "-m", __name__, str(most_characters)]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=_MOST_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise FormatError(f"takes over {_MOST_SECONDS} seconds to read; give a part of it") from None
    if done.returncode:
        raise FormatError("is damaged, has a password, or unpacks to over 1 GB; save it again, or as text")
    if not (text := done.stdout.decode()).strip():
        raise FormatError("has no text, and may be a scan; run character recognition (OCR) on it first")
    return text.replace("\r\n", "\n").replace("\ufffe", "\xad").replace("\x02", "\xad")


def _print_text(most_characters: int) -> None:
    import pypdfium2

    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY if hard < 0 else min(_MOST_MEMORY, hard), hard))
    for page in pypdfium2.PdfDocument(sys.stdin.buffer.read()):
        text = page.get_textpage().get_text_range()
        page.close()
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
        if (most_characters := most_characters - len(text.replace("\r", ""))) < 0:
            break


if __name__ == "__main__":
    _print_text(int(sys.argv[1]))
