"""Reports as dicts whose keys are attributes too, and as a DataFrame's rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

Row = dict[str, Any]


class Fields(Mapping[str, Any]):
    """An object of a report. `it.name` is `it["name"]`."""

    if not TYPE_CHECKING:  # A type checker then knows only the fields that a subclass lists.

        def __getattr__(self, name: str) -> Any:  # noqa: ANN401
            if name.startswith("_") or name not in self:
                raise AttributeError(
                    f"This {type(self).__name__} has no field {name!r}.", name=name, obj=self
                )
            return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Record(dict[str, Any], Fields):
    """What `json.loads` would give, with attributes."""

    __dir__ = Fields.__dir__


Item = TypeVar("Item", bound=Record)


class Records(list[Item]):
    """A list of results."""

    def rows(self) -> list[Row]:
        """A dict for each, as in `pandas.DataFrame(results.rows())`."""
        return [dict(record) for record in self]


def flat_row(record: Mapping[str, Any], prefix: str = "") -> Row:
    """An object inside another becomes columns such as `waves.count`. Lists stay as they are."""
    row: Row = {}
    for key, value in record.items():
        if isinstance(value, Mapping):
            row.update(flat_row(value, f"{prefix}{key}."))
        else:
            row[prefix + key] = value
    return row


def flat_rows(records: Iterable[Mapping[str, Any]]) -> list[Row]:
    """The same for many. An object that is null in one row is null in each of its columns."""
    rows = [flat_row(record) for record in records]
    columns = dict.fromkeys(column for row in rows for column in row)
    objects = {column[:at] for column in columns for at, letter in enumerate(column) if letter == "."}
    emptied = {name for name in objects if all(row.get(name) is None for row in rows)}
    return [{column: row.get(column) for column in columns if column not in emptied} for row in rows]
