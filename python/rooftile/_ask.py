"""The core's JSON commands."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, cast

from rooftile import _core
from rooftile._device import source_of
from rooftile._errors import RooftileError
from rooftile._files import files_of, only_table
from rooftile._options import option_text, text_of
from rooftile._records import Record
from rooftile.types import Ask

_NO_DEVICE = "Name a device"  # How the core's error begins.


def _json_value(key: str, value: Any) -> object:  # noqa: ANN401
    if key in ("device", "compare"):
        return source_of(value)
    is_object = isinstance(value, Mapping) and key not in ("pins", "config", "names")
    return value if is_object or key == "files" else option_text(key, value)


def report_of(command: str, /, *inputs: object, threads: int | None = None, **options: object) -> Any:  # noqa: ANN401
    """The report of any command of docs/json.md, such as `why_not`, `sweep`, `cover`, `bound` or `evaluate`.

    `options` are the request's keys, and `inputs` the files of a command that reads some. `threads` limits
    the cores that long work takes. Every object of the report is a dict whose keys are attributes too.
    """
    if threads is not None and threads < 1:
        raise RooftileError(f"threads is {threads}. Give 1 or more.", field="threads")
    request = {key: _json_value(key, value) for key, value in options.items() if value is not None}
    files = files_of(inputs)
    if command == "evaluate" and files:  # It reads no streams.
        request["text"], files = only_table(files).text(), []

    def answer() -> Any:  # noqa: ANN401
        text = json.dumps({**request, "command": command}, default=text_of)
        return json.loads(_core.ask(text, files, threads or 0), object_hook=Record)

    reply = answer()
    # Some commands need no GPU, and a trace names its own, so this machine's is looked for last.
    if "device" not in request and "error" in reply and reply.error.message.startswith(_NO_DEVICE):
        request["device"] = source_of(None)
        reply = answer()
    if "error" in reply:
        raise RooftileError(reply.error.message, reply.error.code, reply.error.field)
    return reply.report


ask = cast(Ask, report_of)
