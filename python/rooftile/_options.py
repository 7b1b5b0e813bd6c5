"""Python's values as the text that the core reads. PyTorch, NumPy and Triton are never imported."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from rooftile._errors import RooftileError

PARAMETERS = (
    *("block_m", "block_n", "block_k", "stages", "warps", "cluster_m", "cluster_n", "split_k", "group_m"),
    *("schedule", "instruction"),
)
"""Those of a config, in the order in which the module gives them."""

# A report writes these two as empty at their defaults, which is not the same as leaving them open.
_DEFAULT_WORDS = {"schedule": "plain", "instruction": "auto"}
_PUNCTUATION = re.compile(r"[^\w.+-]")


class TritonConfig(Protocol):
    """A `triton.Config`, or anything like it."""

    @property
    def kwargs(self) -> Mapping[str, Any]: ...


ConfigLike: TypeAlias = str | Mapping[str, Any] | TritonConfig
DTypeLike: TypeAlias = object
"""A name such as `"bf16"` or `"awq"`, or a dtype of PyTorch, NumPy, JAX or Triton."""

Options: TypeAlias = tuple[tuple[str, str], ...]


def text_of(value: object) -> str:
    """As it would be typed. What is absent is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value).lower()
    if value is None:
        return ""
    if isinstance(value, type):  # numpy.float16
        return value.__name__
    if isinstance(value, float):  # A DataFrame turns a column with gaps into these.
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if hasattr(value, "tolist"):  # An array, a tensor or a NumPy scalar.
        return text_of(value.tolist())
    if hasattr(value, "__index__"):
        return str(operator.index(value))
    if isinstance(value, Iterable):
        return ", ".join(map(text_of, value))  # Without the space, a size of [8, 128] would read as 8,128.
    return str(value)


def config_text(config: object) -> tuple[str, bool]:
    """Its text, and whether Triton's defaults fill in what it leaves out."""
    if isinstance(config, str):
        return config, True
    if isinstance(config, Mapping):
        # A result of ours has every parameter, and its other fields may take time to make.
        is_ours = all(name in config for name in PARAMETERS)
        return _dict_text({name: config[name] for name in PARAMETERS} if is_ours else config), False
    if isinstance(constants := getattr(config, "kwargs", None), Mapping):
        options = {name: getattr(config, name, None) for name in ("num_warps", "num_stages", "num_ctas")}
        return _dict_text({**options, **constants}), True
    raise RooftileError(
        f"A config cannot be of type {type(config).__name__}. Give a result of rank, a dict, a "
        "triton.Config or text such as '128x128x64 stages=4'.",
        field="configs",
    )


def config_texts(configs: object) -> list[tuple[str, bool]]:
    if hasattr(configs, "to_dict"):  # A DataFrame.
        configs = configs.to_dict("records")
    if isinstance(configs, str | Mapping) or not isinstance(configs, Iterable):
        raise RooftileError("configs is not a list. Put a single config in brackets.", field="configs")
    return [config_text(config) for config in configs]


def _dict_text(values: Mapping[str, Any]) -> str:
    texts = ((_PUNCTUATION.sub("_", str(name)), text_of(value)) for name, value in values.items())
    items = ", ".join(f"{name}: {_PUNCTUATION.sub('_', text)}" for name, text in texts if text)
    return items and f"{{{items}}}"


def _pins_text(pins: object) -> str:
    if not isinstance(pins, Mapping):
        return config_text(pins)[0]
    if all(name in pins for name in PARAMETERS):
        pins = {name: pins[name] or _DEFAULT_WORDS.get(name) for name in PARAMETERS}
    return ",".join(f"{name}={text_of(value)}" for name, value in pins.items() if value is not None)


def option_text(key: str, value: object) -> str:
    """As `text_of`, for the options that take a config, a dict or a list too."""
    if key in ("pins", "config"):
        return _pins_text(value)
    if key == "names" and isinstance(value, Mapping):
        return ",".join(f"{parameter}={name or 'none'}" for parameter, name in value.items())
    text = text_of(value)
    return text.replace(", ", ",") if key in ("tokens", "prompts") else text


def options_of(options: Mapping[str, object]) -> Options:
    """Without those that are None."""
    return tuple([(key, option_text(key, value)) for key, value in options.items() if value is not None])
