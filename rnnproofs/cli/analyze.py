"""rnnproofs analyze"""

from pathlib import Path
from typing import Annotated, Any

import typer

import rnnproofs
from rnnproofs.cli.output import Json, Report, Seed, Verbose, finish


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


Loop = Annotated[
    str | None,
    _option(
        "carry|window|hold",
        "carry: feed each output back and keep the state. window: rerun the last N values from a "
        "reset state at each step. hold: hold the input constant.",
    ),
]
Window = Annotated[int | None, _option("N", "The window's length, if the file does not record it.")]
Input = Annotated[str | None, _option("X,Y", "The input to hold, one value for each input.")]
Series = Annotated[str | None, _option("FILE", "The history that the forecast starts from.")]
Column = Annotated[
    list[str] | None, _option("NAME|NUMBER", "A column of the series, from 1. Repeat for several.")
]
Decimal = Annotated[str | None, _option("point|comma", "The series' decimal mark, if ambiguous.")]
Scale = Annotated[
    str | None,
    _option(
        "HOW",
        "How the model's data were scaled: none, minmax, minmax=-1:1 or standard, fitted on the "
        "series, or the data's range and the model's, as in 104:622=0:1.",
    ),
]
Activation = Annotated[str | None, _option("NAME", "A plain RNN's activation: tanh, relu, ...")]
HeadActivation = Annotated[
    str | None, _option("NAME,...", "What lies between dense layers, or one name to follow each.")
]
Layers = Annotated[str | None, _option("A,B,...", "A state dict's modules, in the order they run.")]
Only = Annotated[str | None, _option("fixed-points|fate", "Skip the other half of the analysis.")]
Budget = Annotated[
    float, typer.Option(metavar="SECONDS", help="When to stop searching and report what is proved.")
]
Tolerance = Annotated[
    str | None,
    _option("X", "What counts as settled, in the data's units.  [default: 0.1% of their range]"),
]
Jobs = Annotated[int | None, _option("N", "Share the work among this many processes.")]
Scheduler = Annotated[str | None, _option("ADDRESS", "Share the work over this Dask cluster.")]


def analyze(
    model: Annotated[
        str,
        typer.Argument(
            help="A model that fit saved, or a .pt, .pth, .safetensors, .npz, .keras, .h5 or "
            ".onnx file."
        ),
    ],
    loop: Loop = None,
    window: Window = None,
    input: Input = None,
    series: Series = None,
    column: Column = None,
    decimal: Decimal = None,
    scale: Scale = None,
    activation: Activation = None,
    head_activation: HeadActivation = None,
    layers: Layers = None,
    only: Only = None,
    budget: Budget = 20.0,
    tolerance: Tolerance = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    certificate: Annotated[
        Path | None, _option("FILE", "Save the proof, for rnnproofs recheck.")
    ] = None,
    report: Report = None,
    json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Prove a network's fixed points, and where its forecast ends up."""
    options = {name: value for name, value in locals().items() if name not in ("json", "verbose")}
    finish(lambda: rnnproofs.analyze(**options), json, verbose)
