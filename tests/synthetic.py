"""Synthetic speech that is the same whichever tests ran before."""

import subprocess
import sys
from unittest.mock import patch

from earmark.training import augment

_SYNTHESIZE = "import sys, earmark.text.espeak as espeak; sys.stdout.buffer.write(espeak.synthesize{!a})"


def _in_a_new_process(*arguments):
    return subprocess.check_output([sys.executable, "-c", _SYNTHESIZE.format(arguments)])


def speak(*arguments):
    with patch.object(augment, "synthesize", _in_a_new_process):
        return augment.speak(*arguments)
