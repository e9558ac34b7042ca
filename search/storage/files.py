"""A study's files, kept in the database so that every machine can reach them."""

import io
import json
import uuid
from dataclasses import asdict
from mimetypes import guess_type
from typing import Any, BinaryIO

import numpy as np
import optuna
import sqlalchemy as sql
from optuna.artifacts import ArtifactMeta, get_all_artifact_meta
from optuna.artifacts.exceptions import ArtifactNotFound

from search.storage.database import FILES, Database, patiently

CURVE, PROJECTIONS = "curve.npz", "projections.npz"
CONFUSIONS, PARAMS = "confusions.png", "params.json"


class FileStore:
    """An Optuna artifact store, and on top of it a study's files by name."""

    def __init__(self, database: Database) -> None:
        self.database, self.engine = database, database.engine

    def open_reader(self, artifact_id: str) -> BinaryIO:
        with self.engine.connect() as db:
            content = db.scalar(sql.select(FILES.c.content).where(FILES.c.id == artifact_id))
        if content is None:
            raise ArtifactNotFound(artifact_id)
        return io.BytesIO(content)

    def write(self, artifact_id: str, content_body: BinaryIO) -> None:
        with self.database.exclusive(), self.engine.begin() as db:
            db.execute(FILES.delete().where(FILES.c.id == artifact_id))
            db.execute(FILES.insert(), {"id": artifact_id, "content": content_body.read()})

    def remove(self, artifact_id: str) -> None:
        with self.engine.begin() as db:
            db.execute(FILES.delete().where(FILES.c.id == artifact_id))

    @patiently
    def save(self, study: optuna.Study, name: str, content: bytes) -> None:
        """Unlike Optuna's `upload_artifact`, this replaces a file of the same name."""
        key = file_id(study, name)
        self.write(key, io.BytesIO(content))
        meta = ArtifactMeta(key, name, guess_type(name)[0] or "application/octet-stream", None)
        self.database.storage.set_study_system_attr(
            study._study_id, f"artifacts:{key}", json.dumps(asdict(meta))
        )

    @patiently
    def load(self, study: optuna.Study, name: str) -> bytes | None:
        for meta in get_all_artifact_meta(study):
            if meta.filename == name:
                return self.open_reader(meta.artifact_id).read()
        return None

    def save_arrays(self, study: optuna.Study, name: str, arrays: dict[str, Any]) -> None:
        np.savez(buffer := io.BytesIO(), **arrays)
        self.save(study, name, buffer.getvalue())

    def load_arrays(self, study: optuna.Study, name: str) -> dict[str, Any]:
        content = self.load(study, name)
        arrays = np.load(io.BytesIO(content)) if content else {}
        return {key: array if array.ndim else array.item() for key, array in arrays.items()}


def file_id(study: optuna.Study, name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{study.study_name}/{name}"))
