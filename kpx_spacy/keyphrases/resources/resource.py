"""What every resource has in common: it is read from the user's path, and saved in a pipeline."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, Self

import srsly
from spacy.language import Language


@dataclass(eq=False)
class Resource:
    """Its fields are arrays, strings and lists or dicts of strings, so that no pickle is needed."""

    setting: ClassVar[str]  # of `keyphrase_ranker`, which names the path
    is_required: ClassVar[bool] = True  # else a method gets None in its place

    @classmethod
    def read(cls, path: Path, nlp: Language) -> Self:
        raise NotImplementedError

    @classmethod
    def load(cls, path: Path, nlp: Language) -> Self:
        """From the user's files, or from a folder that it was saved in."""
        if cls.is_saved_in(path):
            return cls(**srsly.read_msgpack(cls._file_in(path)))
        return cls.read(path, nlp)

    @classmethod
    def is_saved_in(cls, folder: Path) -> bool:
        return cls._file_in(folder).is_file()

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        srsly.write_msgpack(self._file_in(folder), values)

    @classmethod
    def _file_in(cls, folder: Path) -> Path:
        return folder / f"kpx-{cls.__name__.lower()}.msgpack"
