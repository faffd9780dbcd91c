"""This writes the generated half of one client library.

Usage: generate.py cpp|csharp|godot|python|typescript OUTPUT_FOLDER

Each language is a module whose `files` gives the text of every file by its path in the folder.
"""

import importlib
import subprocess
import sys
from pathlib import Path

from replica import Replica
from schema import SchemaError, load


def main(language: str, output: str) -> None:
    schema = load()
    for name, text in importlib.import_module(language).files(schema, Replica(schema)).items():
        path = Path(output, name)
        # An unchanged file is left alone, so that compilers can skip it.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (SchemaError, subprocess.CalledProcessError) as error:
        sys.exit(f"protocol/schema: {error}")
    except FileNotFoundError as error:
        sys.exit(f"{error}. The generator needs flatc on PATH, or its path in FLATC.")
