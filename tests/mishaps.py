"""Ctrl-C and a full disk, at a chosen moment of a command that runs in this process."""

import logging
import signal
from contextlib import ExitStack, contextmanager

import pytest


def fill_the_disk(stack, room=100):
    """Until the stack closes, no file can grow beyond so many bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    stack.callback(signal.signal, signal.SIGXFSZ, signal.signal(signal.SIGXFSZ, signal.SIG_IGN))
    stack.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))


def press_ctrl_c(stack):
    raise KeyboardInterrupt


EXIT_CODES = {press_ctrl_c: 130, fill_the_disk: 1}


@contextmanager
def at_message(words, mishap):
    """Let the mishap happen when parsuite first logs a message with these words."""
    pending = [mishap]

    class Trigger(logging.Handler):
        def emit(self, record):
            if pending and words in record.getMessage():
                pending.pop()(stack)

    with ExitStack() as stack:
        logging.getLogger("parsuite").addHandler(trigger := Trigger())
        stack.callback(logging.getLogger("parsuite").removeHandler, trigger)
        yield
