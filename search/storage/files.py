"""A study's files, kept in the database so that every machine can reach them."""

import io
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import sqlalchemy as sql
from optuna.artifacts import upload_artifact
from optuna.artifacts.exceptions import ArtifactNotFound

from search.storage.database import FILES, Database, patiently
from search.storage.studies import StoredStudy

CURVE, PROJECTIONS = "curve.npz", "projections.npz"
CONFUSIONS, PARAMS = "confusions.png", "params.json"


class FileStore:
    """An Optuna artifact store, and on top of it a study's files by name.

    The study's attribute `files` gives each name's artifact. Optuna's own list of them is lost
    when the dashboard renames a study, and cannot be read once it has deleted one.
    """

    def __init__(self, database: Database) -> None:
        self.database, self.engine = database, database.engine

    def open_reader(self, artifact_id: str) -> BinaryIO:
        content = self.read(artifact_id)
        if content is None:
            raise ArtifactNotFound(artifact_id)
        return io.BytesIO(content)

    def read(self, artifact_id: str) -> bytes | None:
        with self.engine.connect() as db:
            return db.scalar(sql.select(FILES.c.content).where(FILES.c.id == artifact_id))

    def write(self, artifact_id: str, content_body: BinaryIO) -> None:
        with self.engine.begin() as db:
            db.execute(FILES.delete().where(FILES.c.id == artifact_id))
            db.execute(FILES.insert(), {"id": artifact_id, "content": content_body.read()})

    def remove(self, artifact_id: str) -> None:
        with self.engine.begin() as db:
            db.execute(FILES.delete().where(FILES.c.id == artifact_id))

    @patiently
    def save(self, study: StoredStudy, name: str, content: bytes) -> None:
        """Unlike Optuna's `upload_artifact`, this replaces a file of the same name."""
        with self.database.exclusive(), tempfile.TemporaryDirectory() as folder:
            if self.link(study, name):
                self.write(_artifact_id(study, name), io.BytesIO(content))
                return
            (file := Path(folder, name)).write_bytes(content)
            key = upload_artifact(
                artifact_store=self, file_path=str(file), study_or_trial=study.study
            )
            self.remove(_artifact_id(study, name))
            study.set("files", study.get("files", {}) | {name: key})

    @patiently
    def load(self, study: StoredStudy, name: str) -> bytes | None:
        return self.read(_artifact_id(study, name))

    @patiently
    def link(self, study: StoredStudy, name: str) -> str | None:
        """The file's address in the dashboard, if the dashboard has the file."""
        storage, key = self.database.storage, _artifact_id(study, name)
        study_id = storage.get_study_id_from_name(study.study.study_name)
        is_listed = any(each.endswith(key) for each in storage.get_study_system_attrs(study_id))
        return f"/artifacts/{study_id}/{key}" if is_listed and self.read(key) is not None else None

    def save_arrays(self, study: StoredStudy, name: str, arrays: dict[str, Any]) -> None:
        np.savez(buffer := io.BytesIO(), **arrays)
        self.save(study, name, buffer.getvalue())

    def load_arrays(self, study: StoredStudy, name: str) -> dict[str, Any]:
        content = self.load(study, name)
        arrays = np.load(io.BytesIO(content)) if content else {}
        return {key: array if array.ndim else array.item() for key, array in arrays.items()}


def _artifact_id(study: StoredStudy, name: str) -> str:
    """The oldest studies have no attribute `files`, and derived each id from the name."""
    return study.get("files", {}).get(name, study.id_of(name))
