"""`netkin study`."""

from argparse import Namespace

from netkin import studies
from netkin._core.text import wrap
from netkin.cli.running import shows_progress


def study(options: Namespace) -> str:
    """Run or resume a study, or list them all."""
    if options.list:
        return "\n".join(wrap(f"{name}: {about}") for name, about in studies.available().items())
    if not options.out:
        raise ValueError("Say where the results go, with --out FOLDER.")
    result = studies.run(
        options.name,
        options.out,
        replications=options.replications,
        seed=options.seed,
        quick=options.quick,
        mix_versions=options.mix_versions,
        workers=options.workers,
        processes=options.processes,
        shard=options.shard,
        progress=shows_progress(),
    )
    if result.grid.failures:  # A script must not take this for success.
        raise ValueError(f"The study is incomplete. The same command tries again.\n{result}")
    return str(result)
