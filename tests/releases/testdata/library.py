"""Runs statements in the ClickHouse library of a wheel: library.py WHEEL DATA_FOLDER < JSON_LIST_OF_STATEMENTS"""

import importlib
import json
import os
import sys


def main(wheel: str, data_folder: str) -> None:
    # The package itself needs pyarrow. Its extension module does not.
    sys.path.insert(0, os.path.join(wheel, "chdb"))
    session = importlib.import_module("_chdb").connect(data_folder)
    for statement in json.load(sys.stdin):
        sys.stdout.write(session.query(statement, "TSV").data() or "")
    sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
    os._exit(0)
