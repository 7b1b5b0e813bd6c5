"""A GPU with its model."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from rooftile import _core
from rooftile._errors import RooftileError, warn
from rooftile._files import File
from rooftile._options import options_of, text_of

PROGRAM = Path(_core.__file__).parent / "_program" / "bin" / "rooftile"

_MAX_PROFILE_BYTES = 1 << 20
_TORCH_DEVICE = re.compile(r"cuda(?::([0-9]{1,4}))?")


class Device:
    """A GPU with its model. It is immutable, and threads may share it.

    `source` is an id of the catalogue (`"h100-sxm"`), the name that the driver reports, the path or link of a
    profile, or a profile as a dict or as its text. Without one, it is the GPU that PyTorch or Triton is
    using, and `"cuda:1"` or a `torch.device` is that one. `sms`, `clock_mhz` and `dram_gbps` change its
    figures.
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
            base = _load(_core.LoadedDevice.load(base._source, changes).profile_json())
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


class TorchDevice(Protocol):
    """A `torch.device`."""

    @property
    def type(self) -> str: ...


DeviceLike: TypeAlias = Device | str | os.PathLike[str] | Mapping[str, Any] | TorchDevice


_NAMED: dict[str, Device] = {}


def device_of(given: DeviceLike | None) -> Device:
    """Each is loaded once. A file is read every time, as a probe or a calibration may have replaced it."""
    if isinstance(given, str) and (named := _NAMED.get(given)):
        return named
    if isinstance(given, Device):
        return given
    source = source_of(given)
    try:
        device = _load(source)
    except RooftileError as error:
        if isinstance(given, os.PathLike) or (isinstance(given, str) and given != source):
            raise RooftileError(f"{given!s:.200}: {error}", error.code, error.field) from None
        raise
    if given == source and "{" not in source:
        _NAMED[source] = device
    return device


def source_of(given: object) -> str:
    """A name in the catalogue, or a profile's text."""
    if isinstance(given, Device):
        return given._source
    if isinstance(given, Mapping):
        return json.dumps(dict(given), default=text_of)
    if isinstance(given, os.PathLike):
        return _read_file(os.fsdecode(given))
    if in_torch := _TORCH_DEVICE.fullmatch("cuda" if given is None else str(given)):
        from rooftile.detect import current_device

        return current_device(None if in_torch[1] is None else int(in_torch[1]))._source
    if not isinstance(given, str):
        raise RooftileError(
            f"{given!r} is not a GPU. Give an id such as 'h100-sxm', a profile, or PyTorch's 'cuda:0'.",
            field="device",
        )
    if given.lstrip().startswith("{"):
        return given
    if "://" in given or given.startswith("#"):
        return _read_link(given)
    is_path = given.endswith(".json") or "/" in given
    # Path.is_file raises for a name that is too long.
    return _read_file(given) if is_path or (os.path.isfile(given) and not _is_listed(given)) else given  # noqa: PTH113


def _is_listed(name: str) -> bool:
    try:
        _load(name)
    except RooftileError:
        return False
    return True


@functools.lru_cache(maxsize=64)
def _load(source: str) -> Device:
    device = object.__new__(Device)
    device._source = source
    device._loaded = _core.LoadedDevice.load(source, ())
    for warning in device._loaded.warnings:
        warn(warning)
    return device


def _read_file(path: str) -> str:
    try:
        text = File(path, Path(path)).text(_MAX_PROFILE_BYTES)
    except RooftileError as error:
        raise RooftileError(str(error), field="device") from None
    if "{" not in text:
        raise RooftileError(
            f"{path}: It is not a profile. Give one that `rooftile probe` wrote.", field="device"
        )
    return text


@functools.lru_cache(maxsize=64)
def _read_link(link: str) -> str:
    import subprocess  # It takes longer to import than all the rest.

    done = subprocess.run([PROGRAM, "devices", "--json", "--", link], capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise RooftileError(done.stderr.strip(), "unknown_device", "device")
    return done.stdout
