"""What all settings share. Nothing in a settings module imports a heavy library until used."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    WrapSerializer,
    model_validator,
)
from pydantic_core import PydanticCustomError

from cohortgraph.data.files import digest
from cohortgraph.errors import nearest, suggestion

T = TypeVar("T")


def fault(text: str, *at: str | int, meant: str | None = None) -> PydanticCustomError:
    """An error for a validator to raise, `at` some keys below the settings that it checks.

    `meant` is the key that the last of them is probably a slip for.
    """
    return PydanticCustomError("fault", "{text}", {"text": text, "at": at, "meant": meant})


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                homes = (
                    f"It belongs under `{name}`."
                    for name, field in cls.model_fields.items()
                    if key in getattr(field.annotation, "model_fields", ())
                )
                if home := next(homes, None):
                    raise fault(f"There is no setting {key!r}. {home}", key)
                text = f"There is no setting {key!r}. {suggestion(key, cls.model_fields)}"
                raise fault(text, key, meant=nearest(key, cls.model_fields))
        return given

    def plain(self) -> dict[str, Any]:
        """As JSON values, with everything that it refers to written out in place."""
        return self.model_dump(mode="json")

    @property
    def key(self) -> str:
        """Equal for equal settings, whatever their names."""
        return digest(self.plain())


class Method(Settings):
    """Settings that build a block, and may be given a name in the study."""

    _name: str = ""

    @property
    def name(self) -> str:
        return self._name

    def describe(self) -> str:
        """Its words for the methods text. [@key] cites an entry of `citations`."""
        raise NotImplementedError


class LayerMethod(Method):
    """A network or a feature set: something that is made from one layer."""

    @property
    def fitted(self) -> bool:
        """Whether it learns from other individuals, and so belongs inside the fold."""
        return False

    @property
    def layer_name(self) -> str:
        raise NotImplementedError

    @property
    def columns(self) -> list[str]:
        """The columns of the individuals' table that it reads."""
        return []

    @property
    def training_columns(self) -> list[str]:
        """The columns that it reads for the training individuals only, such as the outcome."""
        return []


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return value if value is None or isinstance(value, dict | list) else str(value).strip()


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]*", name) or len(name.encode()) > 100:
        raise fault(
            f"{name!r} cannot name a result file. Use up to 100 letters, digits and _ . + -, "
            "starting with a letter or digit."
        )
    return name


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", "")
    return Path(os.path.abspath(Path(folder, str(path).replace("\\", "/")).expanduser()))


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[T]) -> list[T]:
    for place, value in enumerate(values):
        if value in values[:place]:
            raise fault(f"{getattr(value, 'name', value)!r} is listed twice. Remove one.", place)
    return values


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_safe_name)]
InputPath = Annotated[Path, AfterValidator(_beside_study)]
Several = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_distinct)]


def named_in(section: str) -> tuple[BeforeValidator, WrapSerializer]:
    """Annotations that swap a name for that entry of an earlier section, and back on request."""

    def look_up(value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, dict | Method):
            return value
        known = (info.context or {}).get(section, {})
        if (name := _as_text(value)) not in known:
            hint = suggestion(name, known)
            hint += " Or add it there, above this entry." * (not hint.endswith("?"))
            raise fault(f"There is no {name!r} under `{section}`. {hint}")
        return known[name]

    def write(value: Method, whole: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        return value.name if value.name and info.context == "by name" else whole(value)

    return BeforeValidator(look_up, json_schema_input_type=str), WrapSerializer(write)


def shorthand(expand: Callable[[Any], Any]) -> BeforeValidator:
    """Accept short forms of a setting, which `expand` turns into the full one."""
    return BeforeValidator(expand, json_schema_input_type=Any)


def settings_in(value: Any, kind: type[T]) -> Iterator[T]:
    """All the settings of one kind, however deep they lie within others."""
    if isinstance(value, kind):
        yield value
    if isinstance(value, BaseModel | dict):
        value = list(dict(value).values())
    for each in value if isinstance(value, list | tuple) else ():
        yield from settings_in(each, kind)


def in_words(items: list[str]) -> str:
    """
    >>> in_words(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
