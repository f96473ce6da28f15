"""The base of every immutable value, and the ranges that values share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, JsonValue, StringConstraints
from pydantic_core.core_schema import any_schema

MAX_NAME = 200
MAX_NOTE = 4_000
MAX_NUMBER = 1_000_000_000
MAX_COUNT = 1_000

Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME)]
Note = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NOTE)]
Number = Annotated[int, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]
Amount = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
Several = Annotated[int, Field(ge=1, le=MAX_COUNT)]

AnyJson = Annotated[JsonValue, GetPydanticSchema(lambda *_: any_schema(ref="JsonValue"))]
"""It comes from a JSON parser or from a model's dump, so its parts are not checked one by one."""
Json = dict[str, AnyJson]


class Value(BaseModel):
    """Immutable, and strict about unknown keys. Its validator is built on first use."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


class CompactValue(Value):
    """For values of which an open table holds dozens. They forget which fields were given, since
    pydantic's set of those names is larger than all the rest."""

    def model_post_init(self, context: object) -> None:
        self.model_fields_set.clear()
