"""`gaplens demo`, `run` and `embed`."""

from argparse import Namespace

from gaplens.base.directions import SETTINGS
from gaplens.home import Home
from gaplens.running import Request, audit_as_asked


def demo(arguments: Namespace) -> None:
    _audit(arguments, Request(is_demo=True))


def run(arguments: Namespace) -> None:
    directions = [
        (metric, way) for way, setting in SETTINGS.items() for metric in getattr(arguments, setting)
    ]
    request = _request(arguments)._replace(directions=directions, conditions=arguments.condition)
    _audit(arguments, request)


def embed(arguments: Namespace) -> None:
    from gaplens.running import materialize

    home = Home(arguments.home)
    with home.locked():
        audit = materialize.as_asked(home, _request(arguments))
        materialize.materialize(audit, only_image_vectors=True)
    for model in audit.models_with_image_vectors:
        print(f"{model}: {home.model_file(model, 'image_vectors')}")


def _audit(arguments: Namespace, request: Request) -> None:
    home = Home(arguments.home)
    with home.locked():
        print(audit_as_asked(home, request, arguments.force, arguments.verbose))


def _request(given: Namespace) -> Request:
    where: dict[str, list[str]] = {}
    for column, value in given.where:
        where.setdefault(column, []).append(value)
    return Request(
        given.catalog,
        given.model,
        given.label,
        given.by,
        given.cluster,
        given.sample,
        task=given.task,
        has_no_clusters=given.no_cluster,
        where=where,
        weight=given.weight,
        cutoff=given.cutoff,
    )
