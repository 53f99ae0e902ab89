"""Values that must reach every engine, and come back, as they are."""

from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa

TEXTS = [
    'it\'s "x" `y`',
    "\\ \\N \\u0041 \\",
    "100%s _ \\% ? ; -- /*",
    "a\nb\r\n\t\x1a",
    "${env:HOME} marts.url_traffic",
    "张😀",
    "' or ''='",
    "",
]
# Escaped as \012, it would be a line break.
NUL_BEFORE_DIGITS = "a\x0012"
TYPED = [
    *((text, pa.string()) for text in (*TEXTS, NUL_BEFORE_DIGITS)),
    (None, pa.null()),
    (True, pa.bool_()),
    (-5, pa.int32()),
    (2**62 + 1, pa.int64()),
    (0.1, pa.float64()),
    (float("-inf"), pa.float64()),
    (Decimal("-12345678901234567890.25"), pa.decimal128(22, 2)),
    (date(2024, 2, 29), pa.date32()),
    # On the servers' clock, this time never happened.
    (datetime(2023, 3, 12, 2, 30, 0, 123456), pa.timestamp("us")),
]
VALUES = [value for value, _ in TYPED]
SCHEMA = pa.schema((f"c{n}", kind) for n, (_, kind) in enumerate(TYPED))
SELECT_VALUES = f"select {', '.join(f'? as {name}' for name in SCHEMA.names)}"
