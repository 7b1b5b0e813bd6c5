"""A GPU with its model."""

from __future__ import annotations

import functools
import json
import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from rooftile import _core
from rooftile._errors import RooftileError, RooftileWarning
from rooftile._files import File
from rooftile._options import Options, options_of, text_of

PROGRAM = Path(__file__).parent / "_program" / "bin" / "rooftile"

_MAX_PROFILE_BYTES = 1 << 20
_LINK = re.compile(r"https?://|.*#profile=", re.IGNORECASE)


class Device:
    """A GPU with its model. It is immutable, and threads may share it.

    `source` is an id of the catalogue (`"h100-sxm"`), the name that the driver reports, the path or link of a
    profile, or a profile as a dict or as its text. Without one, it is the GPU that PyTorch or Triton is
    using. `sms`, `clock_mhz` and `dram_gbps` change its figures.
    """

    def __init__(
        self,
        source: DeviceLike | None = None,
        *,
        sms: int | None = None,
        clock_mhz: float | None = None,
        dram_gbps: float | None = None,
    ) -> None:
        base = device_of(source)
        changes = options_of({"sms": sms, "clock_mhz": clock_mhz, "dram_gbps": dram_gbps})
        if changes:
            base = _load(_load_core(base._source, changes).profile_json())
        self._source: str = base._source
        self._loaded: _core.LoadedDevice = base._loaded

    @property
    def profile(self) -> dict[str, Any]:
        """A copy of what `rooftile devices ID --json` prints: every figure, with its source."""
        profile: dict[str, Any] = json.loads(self._loaded.profile_json())
        return profile

    @property
    def id(self) -> str:
        """Such as `h100-sxm`."""
        return self._loaded.id

    @property
    def name(self) -> str:
        """Such as `H100 SXM`."""
        return self._loaded.name

    @property
    def arch(self) -> str:
        """The compiler's target, such as `sm_90` or `gfx942`."""
        return self._loaded.arch

    @property
    def model_version(self) -> str:
        """That of the GEMM's fitted parameters. It changes when predictions do."""
        return self._loaded.model_version

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self._loaded.profile_json() == other._loaded.profile_json()

    def __hash__(self) -> int:
        return hash(self.id)

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (self._source,)

    def __repr__(self) -> str:
        return f"<Device {self.id}: {self.name}, {self.arch}>"


DeviceLike: TypeAlias = Device | str | os.PathLike[str] | Mapping[str, Any]


def device_of(given: DeviceLike | None) -> Device:
    """Each is loaded once. A file is read every time, as a probe or a calibration may have replaced it."""
    if isinstance(given, str) and (named := _NAMED.get(given)):
        return named
    if isinstance(given, Device):
        return given
    if given is None:
        from rooftile.detect import current_device

        return current_device()
    if isinstance(given, Mapping):
        return _load(json.dumps(dict(given), default=text_of))
    if isinstance(given, os.PathLike):
        return _load_file(os.fsdecode(given))
    if not isinstance(given, str):
        raise RooftileError(
            f"A device cannot be of type {type(given).__name__}. Give an id such as 'h100-sxm' or a "
            "profile. Leave it out for the GPU that PyTorch is using.",
            field="device",
        )
    return _load_text(given)


_NAMED: dict[str, Device] = {}


def _load_text(given: str) -> Device:
    if given.lstrip().startswith("{"):
        return _load(given)
    if _LINK.match(given):
        return _load_link(given)
    if given.endswith(".json") or "/" in given:
        return _load_file(given)
    try:
        return _NAMED.setdefault(given, _load(given))
    except RooftileError:
        if not os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            raise
    return _load_file(given)


def _load_core(source: str, changes: Options = ()) -> _core.LoadedDevice:
    return _core.LoadedDevice.load(source, changes)


@functools.lru_cache(maxsize=64)
def _load(source: str) -> Device:
    device = object.__new__(Device)
    device._source = source
    device._loaded = _load_core(source)
    for warning in device._loaded.warnings:
        warnings.warn(warning, RooftileWarning, stacklevel=1)
    return device


def _load_file(path: str) -> Device:
    content = b""
    try:
        for piece in File(path, Path(path)).pieces():
            if isinstance(piece, str):
                raise RooftileError(piece)
            content += piece
            if len(content) > _MAX_PROFILE_BYTES:
                break  # The core says that it is too long.
        text = content.decode(json.detect_encoding(content), errors="replace")
        if "{" not in text:
            raise RooftileError("It is not a profile. Give a file that `rooftile probe` wrote.")
        return _load(text)
    except RooftileError as error:
        raise RooftileError(f"{path}: {error}", error.code, "device") from None


@functools.lru_cache(maxsize=64)
def _load_link(link: str) -> Device:
    import subprocess

    done = subprocess.run([PROGRAM, "devices", "--json", "--", link], capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise RooftileError(done.stderr.strip(), "unknown_device", "device")
    return _load(done.stdout)
