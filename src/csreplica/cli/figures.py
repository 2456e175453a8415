"""`csreplica figure1` and `csreplica figure2`."""

from argparse import ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import Any

PAPERS_GAMMAS = [0.0, 2.0, 10.0]


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"must be numbers separated by commas, got {text!r}") from None


def add_commands(commands: Any) -> None:
    for name, run, summary in [
        ("figure1", figure1, "paper 1's Figure 1: the predicted error"),
        ("figure2", figure2, "paper 1's Figure 2: the error on random instances"),
    ]:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        add = parser.add_argument
        add("--out", type=Path, default=Path("figures"), metavar="DIR", help="default: figures")
        if name == "figure2":
            add("--n", type=int, default=500, help="the signal's length (default: 500)")
            add("--trials", type=int, default=20, help="instances per cell (default: 20)")
            add("--seed", type=int, default=0, help="fixes the instances (default: 0)")
            add(
                "--ensemble",
                default="gaussian",
                help="gaussian (default), signs, uniform or pooling:P",
            )
            add("--independent", action="store_true", help="new instances in every cell")
            add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
        add("--alpha", type=numbers, help="values separated by commas (default: by --step)")
        add("--rho", type=numbers, help="values separated by commas (default: by --step)")
        add("--step", type=float, default=0.01, help="spacing of alpha and rho (default: 0.01)")
        add("--gamma", type=numbers, help="one panel each (default: 0,2,10; 0 for pooling)")
        add("--solver", choices=("auto", "cvxpy"), default="auto", help="default: auto")
        add("--workers", type=int, metavar="K", help="processes (default: one for each core)")
        add("--overwrite", action="store_true", help="replace damaged files, or another run's")


def figure1(options: Namespace) -> None:
    from csreplica.l1 import phase_diagram

    make_figure("figure1", phase_diagram, options, PAPERS_GAMMAS)


def figure2(options: Namespace) -> None:
    from csreplica.l1 import simulate
    from csreplica.model.ensembles import checked_ensemble

    ensemble = checked_ensemble(options.ensemble)
    gammas = [0.0] if ensemble.kind == "pooling" else PAPERS_GAMMAS
    chosen = dict(n=options.n, trials=options.trials, seed=options.seed)
    chosen |= dict(ensemble=ensemble.name, nested=not options.independent)
    file, client = options.out / "figure2.checkpoint", options.scheduler
    compute = partial(simulate, checkpoint=file, overwrite=options.overwrite, client=client)
    counts = make_figure("figure2", compute, options, gammas, **chosen)
    print(
        f"Cells: {counts['cells_simplex']:,} solved and certified, {counts['cells_proof']:,} by "
        f"proof, {counts['cells_repaired']:,} repaired, {counts['cells_cvxpy']:,} through cvxpy"
    )


def make_figure(name: str, compute: Any, options: Namespace, gammas: Any, **chosen: Any) -> Any:
    from csreplica.l1 import unit_grid
    from csreplica.plots.figure_files import FigureFiles

    grid, files = unit_grid(options.step).tolist(), FigureFiles(options.out, name)
    chosen |= dict(alpha=options.alpha or grid, rho=options.rho or grid)
    chosen |= dict(gamma=options.gamma or gammas, solver=options.solver)
    files.prepare(chosen, overwrite=options.overwrite)
    result = compute(**chosen, workers=options.workers, progress=True)
    files.write(result)
    print(f"Wrote {files.png}, {files.pdf.name} and {files.data.name}")
    return result.attrs
