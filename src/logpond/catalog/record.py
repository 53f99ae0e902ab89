"""The base of values that the catalog stores as JSON."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def changed(self, **values: Any) -> Self:
        return self.model_copy(update=values)
