"""What models and tests write into a project: runs, logged events, answers. None of it is on the undo stack."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from ..common.errors import EarmarkError
from .project import Project

D = TypeVar("D", bound=BaseModel)


class Documents(Generic[D]):
    def __init__(self, project: Project, kind: str, shape: type[D]) -> None:
        self._project, self._kind, self._shape = project, kind, shape

    def add(self, document: D) -> int:
        with self._project.database.transaction() as connection:
            query = "INSERT INTO documents (kind, body) VALUES (?, ?)"
            return connection.execute(query, [self._kind, document.model_dump_json()]).lastrowid or 0

    def put(self, number: int, document: D) -> None:
        with self._project.database.transaction() as connection:
            connection.execute("UPDATE documents SET body = ? WHERE id = ?", [document.model_dump_json(), number])

    def latest(self, most: int = -1) -> dict[int, D]:
        """By number, the oldest first."""
        with self._project.database.transaction() as connection:
            query = "SELECT id, body FROM documents WHERE kind = ? ORDER BY id DESC LIMIT ?"
            rows = connection.execute(query, [self._kind, most]).fetchall()
        try:
            return {number: self._shape.model_validate_json(body) for number, body in reversed(rows)}
        except ValidationError as error:
            raise EarmarkError(f"{self._project.folder}: a stored {self._kind} is damaged") from error
