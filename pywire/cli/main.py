"""The entry point: it runs a command, and turns any error into a message and an exit status."""

from __future__ import annotations

import argparse
import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from pywire import __version__
from pywire.cli.advice import for_command
from pywire.cli.terminal import note, replace_closed_streams
from pywire.errors import PywireError
from pywire.files.paths import or_standard_input, path_list, refuse_overwrite

_COMMANDS = {
    "convert": "print a message, or convert it between binary, text and JSON",
    "get": "print the values at a path",
    "set": "change values in a file",
    "diff": "show what changed between two messages",
    "explain": "show every byte of a message beside its meaning",
    "disassemble": "turn any bytes into text in the Protoscope language",
    "assemble": "turn text in the Protoscope language into bytes",
    "schema": "write a schema as .proto, Python or a descriptor set",
    "compat": "tell whether a change of schema breaks stored data",
    "infer": "guess a .proto from sample messages",
    "fuzz": "test another protobuf implementation",
    "tf": "inspect a TensorFlow model",
    "tf summary": "show inputs, outputs, signatures, op counts and sizes",
    "tf nodes": "list the nodes, one on each line",
    "tf check": "tell whether a runtime with these ops and kernels will load the model",
    "tf constants": "save the constants as a .npz file",
    "tf variables": "list the variables, or save them as a .npz file",
    "tf prune": "keep only the nodes that some outputs need",
    "tf records": "show the features in files of Examples",
    "tf scalars": "print the scalars of a TensorBoard log",
    "tf dot": "draw the graph for Graphviz",
}


def main(words: Sequence[str] | None = None) -> int:
    """Run the command in `words`, which default to the program's arguments, and return its status.

    The status is 0 for success, 1 if a comparison or check found something, and 2 for bad input.
    """
    # Messages hold no reference cycles, so the garbage collector would only slow a large decode.
    gc.set_threshold(1_000_000)
    replace_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A closed pipe can stop a command before it returns. So a command also stores its exit status
    # in `arguments.status`, as soon as it knows the status.
    arguments = argparse.Namespace(status=0)
    try:
        run = _parse(sys.argv[1:] if words is None else words, arguments)
        _refuse_printing_into_input(arguments)
        try:
            arguments.status = run(arguments)
        finally:
            _flush()
    except BrokenPipeError:  # As with `| head`.
        pass
    except KeyboardInterrupt:
        return 130
    except (PywireError, OSError, ModuleNotFoundError, MemoryError) as error:
        note(f"error: {_describe(error, arguments)}")
        return 2
    return int(arguments.status)


def _refuse_printing_into_input(arguments: argparse.Namespace) -> None:
    """Raise if standard output is one of the command's input files, as with `>> INPUT`."""
    for name in ("input", "model", "old", "new", "sources", "logdir", "file", "files", "samples"):
        sources = path_list(getattr(arguments, name, ()))
        refuse_overwrite(sys.stdout, *map(or_standard_input, sources))


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # Python would flush, and fail, again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _parse(
    words: Sequence[str], arguments: argparse.Namespace
) -> Callable[[argparse.Namespace], int]:
    """Fill in `arguments`, and return the command's `run`. Only that command is imported."""
    root = argparse.ArgumentParser(prog="pywire", description="Protocol Buffers in pure Python.")
    root.add_argument("--version", action="version", version=f"pywire {__version__}")
    groups = {"": root.add_subparsers(required=True, metavar="COMMAND")}
    for command, purpose in _COMMANDS.items():
        group, _, name = command.rpartition(" ")
        parser = groups[group].add_parser(name, help=purpose, description=purpose)
        parts = command.split()
        if any(other.startswith(f"{command} ") for other in _COMMANDS):
            groups[command] = parser.add_subparsers(required=True, metavar="COMMAND")
        elif list(words[: len(parts)]) == parts:
            module = import_module(f"pywire.cli.{'.'.join(parts)}")
            module.configure(parser)
            parser.parse_intermixed_args(words[len(parts) :], arguments)
            run: Callable[[argparse.Namespace], int] = module.run
            return run
    root.parse_args(words)
    root.error("expected a command first")


def _describe(error: BaseException, arguments: argparse.Namespace) -> str:
    """Return the text to print for an error."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.errno == errno.EBADF:
        return "standard input or output is closed"
    if isinstance(error, PywireError):
        error.advice = [for_command(advice, arguments) for advice in error.advice]
    return str(error)
