"""Records that a project keeps as JSON: runs, blind tests and their answers. They cannot be undone."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from ..common.errors import EarmarkError
from .project import Project

D = TypeVar("D", bound=BaseModel)

_NO_LIMIT = -1  # to SQLite


class Documents(Generic[D]):
    """A project's documents of one kind. Each has a number."""

    def __init__(self, project: Project, kind: str, document_type: type[D]) -> None:
        self._project = project
        self._kind = kind
        self._document_type = document_type

    def add(self, document: D) -> int:
        """Store a document, and return its number."""
        with self._project.database.transaction() as connection:
            query = "INSERT INTO documents (kind, body) VALUES (?, ?)"
            return connection.execute(query, [self._kind, document.model_dump_json()]).lastrowid or 0

    def latest(self, most: int = _NO_LIMIT) -> dict[int, D]:
        """Return the newest `most` documents by their numbers, the oldest of them first."""
        with self._project.database.transaction() as connection:
            query = "SELECT id, body FROM documents WHERE kind = ? ORDER BY id DESC LIMIT ?"
            rows = connection.execute(query, [self._kind, most]).fetchall()
        try:
            return {row["id"]: self._document_type.model_validate_json(row["body"]) for row in reversed(rows)}
        except ValidationError as error:
            raise EarmarkError(f"{self._project.folder}: a stored {self._kind} is damaged") from error
