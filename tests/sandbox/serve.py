"""Runs the full clickhouse-server that is inside ClickHouse's chdb wheel: serve.py LIBRARY ARGUMENT..."""

import ctypes
import os
import sys


def serve(library_path: str, arguments: list[str]) -> int:
    # The library names Python functions that the server never calls, so it must be bound lazily.
    library = ctypes.CDLL(library_path, mode=os.RTLD_LAZY)
    argv = [b"clickhouse-server", *map(os.fsencode, arguments)]
    main = library["_Z25mainEntryClickHouseServeriPPc"]
    return int(main(len(argv), (ctypes.c_char_p * (len(argv) + 1))(*argv, None)))


if __name__ == "__main__":
    os._exit(serve(sys.argv[1], sys.argv[2:]))
