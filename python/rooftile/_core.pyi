# The extension module, python/module.cpp.
from collections.abc import Sequence
from typing import Any, TypeAlias

from rooftile._files import File
from rooftile._options import Options

_Sizes: TypeAlias = tuple[str, str, str] | None

VERSION: str

class LoadedDevice:
    id: str
    name: str
    arch: str
    model_version: str
    warnings: list[str]
    @staticmethod
    def load(source: str, changes: Options, /) -> LoadedDevice: ...
    def profile_json(self) -> str: ...
    def score_file(self, options: Options, file: File, /) -> tuple[str, list[str]]: ...
    def gemm_question(self, options: Options, /) -> Question: ...
    def moe_question(self, options: Options, /) -> Question: ...

class Question:
    def shortlist(self, sizes: _Sizes, /) -> list[tuple[Any, ...]]: ...
    def score(self, sizes: _Sizes, configs: Sequence[tuple[str, bool]], /) -> list[tuple[Any, ...]]: ...

def ask(request: str, files: list[File], threads: int, /) -> str: ...
