"""The SQLite file: its schema, and its rows with their types checked."""

import contextlib
import re
import sqlite3
from pathlib import Path
from typing import Any

from .encoding import Invalid, Unsupported, require

SCHEMA = Path(__file__).resolve().parents[2] / "schema/store/tables.hpp"
OBJECT = re.compile(r'Object\{"(\w+)", "(\w+)", R"\((.*?)\)"(?:,\s*Layout::k(\w+))?\}', re.DOTALL)
NULLABLE = {
    "keys": "handover",
    "key_paths": "parent",
    "seals": "earliest latest batch deadline extensions key_path_used frontier seed salts leaves",
    "records": "peer priority event_time host_at app_at procid_at msgid_at sd full_length",
    "tail": "secret",
}

Row = dict[str, Any]


class Text(bytes):
    """SQLite's text, which need not be UTF-8, told apart from a blob."""


def read_tables(path: Path) -> dict[str, list[Row]]:
    with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = Text
        try:
            database.execute("BEGIN")
            tables = check_schema(database)
            return {table: read_rows(database, table) for table in tables if table != "attestations"}
        except sqlite3.DatabaseError as error:
            raise Invalid(f"the file is damaged: {error}") from error


def check_schema(database: sqlite3.Connection) -> list[str]:
    """Returns the names of the tables."""
    marks = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if marks != (0x52544C47, 1):
        raise Unsupported("not a store of format 1")
    query = "SELECT type, name, sql FROM sqlite_master WHERE name NOT IN ('sqlite_stat1', 'sqlite_stat4')"
    found = set(database.execute(query))
    layout = "Packed" if any(name == b"blocks" for _, name, _ in found) else "Rows"
    objects = [parts[:3] for parts in OBJECT.findall(SCHEMA.read_text()) if parts[3] in ("", layout)]
    require(found == {tuple(map(str.encode, parts)) for parts in objects}, "the schema is not a store's")
    require(database.execute("PRAGMA quick_check").fetchall() == [(b"ok",)], "the pages are damaged")
    return [name for kind, name, _ in objects if kind == "table"]


def read_rows(database: sqlite3.Connection, table: str) -> list[Row]:
    types = {b"INTEGER": int, b"TEXT": Text, b"BLOB": bytes}
    declared = database.execute("SELECT name, type FROM pragma_table_info(?)", (table,))
    columns = {name.decode(): types[kind] for name, kind in declared}
    nullable = NULLABLE.get(table, "").split()
    values = database.execute(f"SELECT * FROM {table} ORDER BY rowid")
    rows = [dict(zip(columns, row, strict=True)) for row in values]
    for name, kind in columns.items():
        allowed = (kind, type(None)) if name in nullable else (kind,)
        require(all(type(row[name]) in allowed for row in rows), f"{table}.{name} has a wrong type")
    return rows
