"""`netkin power`."""

from argparse import Namespace
from typing import Any

from netkin._core.errors import listing, warn
from netkin.cli.documents import Records
from netkin.cli.running import Outcome, analysis, filled, given, seed_of, shows_progress
from netkin.io.networks.loading import read_record
from netkin.io.networks.records import Edges, Reading
from netkin.io.networks.stacking import packed_stack
from netkin.io.surveys.loading import Selection, load_survey
from netkin.report.planning import power_report
from netkin.report.survey_methods import CODING_OPTIONS
from netkin.simulate.inputs import check_diagonal
from netkin.simulate.planning import Power, power

_FOR_PILOTS = (
    "groups items exclude missing missing_codes codes_in check_codes sheet answers merge_labels"
)
_FOR_NETWORKS = ("directed", "n_nodes", "weight", "variable")
_PASSED_ON = (
    "n ratio similarity levels thresholds n_simulations n_resamples alpha "
    "model correlation missing gamma threshold"
)


@analysis
def plan(options: Namespace) -> Outcome:
    """Simulate the planned study."""
    if len(options.files) != (2 if options.by is None else 1):
        raise ValueError("Give two files of networks, or one file of pilot data and --by COLUMN.")
    labels, (a, b) = _networks(options) if options.by is None else _pilot(options)
    seed, settings = seed_of(options), given(options, *_PASSED_ON.split())
    running: dict[str, Any] = {"rng": seed, "workers": options.workers}
    result = power(a, b, labels=labels, **settings, **running, progress=shows_progress())
    return Outcome(
        str(result),
        seed,
        document=lambda: _document(result, settings | {"seed": seed}),
        report=lambda: power_report(result, settings | given(options, *CODING_OPTIONS)),
    )


def _document(result: Power, settings: dict[str, Any]) -> dict[str, Any]:
    shown = ("similarity", "answers", "alpha", "n_simulations", "n_resamples", "notes")
    return {
        **{name: getattr(result, name) for name in shown},
        "pilot": result.pilot and vars(result.pilot),
        "sizes": Records(result.columns()),
        "settings": settings,
    }


def _networks(options: Namespace) -> tuple[Any, Any]:
    if given(options, *_FOR_PILOTS.split()):
        raise ValueError("The options on groups, columns and missing answers need --by COLUMN.")
    reading = filled(Reading, options)
    records = [read_record(path, reading) for path in options.files]
    both = packed_stack(records, reading)  # Together, so that edge lists share their nodes.
    for record in records:  # Packing drops the diagonal, which gives a covariance matrix away.
        if not isinstance(record.values, Edges):
            check_diagonal(record.values.diagonal(), record.source)
    return tuple(map(str, options.files)), (both[0], both[1])


def _pilot(options: Namespace) -> tuple[Any, Any]:
    if given(options, *_FOR_NETWORKS):
        raise ValueError("--undirected, --nodes, --weight and --variable are not for pilot data.")
    survey = load_survey(options.files, filled(Selection, options))
    if survey.left_out:
        warn(survey.note)
    tables = survey.tables
    if len(tables) != 2:
        raise ValueError(f"There are the groups {listing(tables)}. Choose two with --groups A B.")
    return tuple(f"Group {label!r}" for label in tables), tables.values()
