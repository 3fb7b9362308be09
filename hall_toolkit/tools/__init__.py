"""The tools, a file each, and the pipeline that holds them. No LangChain is imported, so the CLI starts quickly.

A tool's file has `build(pipeline) -> Tool`, and its name is listed in `core/tool_names.py`.
"""

from collections.abc import Collection
from copy import copy
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from pydantic import SecretStr

from hall_toolkit.core.tool_names import ALL_TOOLS, PLAIN_TOOLS
from hall_toolkit.runtime.hall_file import halls_in_use
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import KEY_FIELDS, Settings
from hall_toolkit.runtime.store.database import Database

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from hall_toolkit.testing import SimulatedServices


def build_pipeline(
    settings: Settings, services: "SimulatedServices | None" = None, reading_model: "BaseChatModel | None" = None
) -> Pipeline:
    """What other programs are handed: the two plain tools, unless extended mode is on."""
    pipeline = _demo_pipeline(settings, services) if settings.demo else Pipeline(settings, halls_in_use(settings))
    pipeline.reading_model = reading_model
    pipeline.forget_missing = partial(_forget_missing, pipeline.database, settings.x_base_url)
    return _equipped(pipeline)


def driven_by_us(pipeline: Pipeline) -> Pipeline:
    """What our agent, middleware and commands use: every tool, unless extended mode was turned off."""
    return pipeline if pipeline.settings.extended is False else with_every_tool(pipeline)


def with_every_tool(pipeline: Pipeline) -> Pipeline:
    """A copy in extended mode, on the same store and services, even where those live in memory."""
    extended = copy(pipeline)
    extended.settings = pipeline.settings.model_copy(update={"extended": True})
    return _equipped(extended)


def _forget_missing(database: Database, base_url: str, post_ids: Collection[str]) -> None:
    from hall_toolkit.purge import purge_missing  # it loads the reader, which a plain call does not need

    purge_missing(database, base_url, post_ids)


def _equipped(pipeline: Pipeline) -> Pipeline:
    names = ALL_TOOLS if pipeline.settings.extended else PLAIN_TOOLS
    pipeline.tools = {name: import_module(f"{__name__}.{name}").build(pipeline) for name in names}
    return pipeline


def _demo_pipeline(settings: Settings, services: "SimulatedServices | None") -> Pipeline:
    from hall_toolkit.testing.simulated_posts import official_account
    from hall_toolkit.testing.simulated_services import SimulatedServices

    # Invented posts must never be put in a real account's mouth, nor real keys and budgets be touched.
    real = halls_in_use(settings)
    halls = replace(real, halls=tuple(replace(hall, accounts=(official_account(hall.slug),)) for hall in real))
    stand_ins = {"state_url": "sqlite://", **dict.fromkeys(KEY_FIELDS, SecretStr("demo"))}
    services = services or SimulatedServices(halls={hall.slug: hall.name for hall in halls})
    return Pipeline(settings.model_copy(update=stand_ins), halls, services)
