"""The memory file's format. A change is a new entry in MIGRATIONS, never an edit of an old one."""

import sqlite3

from ref_memory_ros.core.errors import MemoryFileError

APPLICATION_ID = int.from_bytes(b"RefM", "big")

MIGRATIONS = [
    """
    CREATE TABLE objects (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- AUTOINCREMENT: an ID is never used again
        label TEXT NOT NULL,
        last_seen_s REAL NOT NULL,
        place TEXT NOT NULL,  -- JSON: box, picture, picture_size, center_m, size_m
        doubt INTEGER  -- Equal for twins that may have each other's IDs
    );
    CREATE TABLE views (
        id INTEGER PRIMARY KEY,
        object_id INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
        thumbnail_jpeg BLOB NOT NULL,
        embeddings BLOB NOT NULL,  -- safetensors, by model name
        partial INTEGER NOT NULL  -- Partly hidden: a stand-in until there is a whole view
    );
    CREATE INDEX views_by_object ON views (object_id);
    CREATE TABLE expressions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        object_id INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
        text TEXT NOT NULL,
        speaker TEXT NOT NULL,
        origin TEXT NOT NULL CHECK (origin IN ('taught', 'assumed', 'denied')),
        time_s REAL NOT NULL,
        layout TEXT,  -- JSON: where each object stood, if the words depend on that
        embeddings BLOB NOT NULL
    );
    CREATE INDEX expressions_by_object ON expressions (object_id);
    CREATE TABLE counters (name TEXT PRIMARY KEY, next INTEGER NOT NULL);
    INSERT INTO counters VALUES ('answer', 1);
    """,
    # A doubt becomes JSON: the chance of each object that this one may be. Twins get equal ones.
    """
    CREATE TEMP TABLE twins AS SELECT id, doubt FROM objects WHERE doubt IS NOT NULL;
    UPDATE objects SET doubt = (
        SELECT json_object('chances', json_group_object(id, 1.0 / (
            SELECT count(*) FROM twins WHERE twins.doubt = objects.doubt
        ))) FROM twins WHERE twins.doubt = objects.doubt
    ) WHERE doubt IS NOT NULL;
    DROP TABLE twins
    """,
]
FORMAT = len(MIGRATIONS)


def upgrade(database: sqlite3.Connection, name: str) -> None:
    """Bring an empty or older database to FORMAT. `name` is what errors call it.

    Raises:
        MemoryFileError: It is another program's, or has a newer format. It is left untouched.
    """
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    is_empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if application != APPLICATION_ID and not is_empty:
        raise MemoryFileError(f"{name} is another program's database. Choose another file.")
    if version > FORMAT:
        raise MemoryFileError(
            f"{name} has format {version}, newer than this release's {FORMAT}. "
            "Upgrade ref_memory_ros, or choose another file."
        )
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        database.executescript(
            f"BEGIN; {script}; PRAGMA application_id = {APPLICATION_ID}; "
            f"PRAGMA user_version = {number}; COMMIT;"
        )
