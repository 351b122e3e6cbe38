"""What compare.py found for each program, as a Markdown table and as JSON."""

import json
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any

from programs import PROGRAMS


@dataclass
class Row:
    program: str
    cublas_ms: list[float] = field(default_factory=list)  # of a step, in each round
    switchblas_ms: list[float] = field(default_factory=list)
    control_ms: list[float] = field(default_factory=list)  # of the third process
    speedup: float | None = None
    noise: float | None = None  # the control's speed-up
    difference: float | None = None
    calls: dict[str, int] = field(default_factory=dict)  # of one step
    passes_without_fallback: bool | None = None
    failure: str | None = None
    wall_seconds: float = 0  # that the program added to the run


COLUMNS = (
    "Program",
    "cuBLAS ms",
    "switchblas ms",
    "Speed-up",
    "Noise",
    "Difference",
    "Served",
    "Forwarded",
    "Without fallback",
)


def table_line(row: Row) -> str:
    def number(value: float | None, style: str) -> str:
        return "" if value is None else format(value, style)

    cells = (
        PROGRAMS[row.program].title + (" **failed**" if row.failure else ""),
        number(median(row.cublas_ms) if row.speedup else None, ".2f"),
        number(median(row.switchblas_ms) if row.speedup else None, ".2f"),
        number(row.speedup, ".3f"),
        number(row.noise, ".3f"),
        number(row.difference, ".1e"),
        number(row.calls.get("served"), "d"),
        number(row.calls.get("forwarded"), "d"),
        {None: "", True: "passes", False: "fails"}[row.passes_without_fallback],
    )
    return "| " + " | ".join(cells) + " |"


def table_head(setup: dict[str, Any]) -> str:
    title = "{device}, PyTorch {torch}, transformers {transformers}".format(**setup)
    if setup["smoke_test"]:
        title += ". A smoke test: no times are reported"
    return f"{title}.\n\n| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}"


def as_markdown(setup: dict[str, Any], rows: list[Row]) -> str:
    return "\n".join([table_head(setup), *map(table_line, rows)]) + "\n"


def as_json(setup: dict[str, Any], rows: list[Row]) -> str:
    return json.dumps({**setup, "programs": [asdict(row) for row in rows]}, indent=1) + "\n"
