"""Puts the tools, the halls and the pipeline together. Imports no LangChain, so that the CLI starts quickly."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import SecretStr

from hall_toolkit.core.halls import AKIHABARA, HallList
from hall_toolkit.draws.counts import draws_tool
from hall_toolkit.gemini.access import GeminiAccess
from hall_toolkit.grok.investigate import investigate_tool
from hall_toolkit.images.reader import PhotoReader
from hall_toolkit.images.tool import images_tool
from hall_toolkit.runtime.hall_file import load_halls
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import KEY_FIELDS, Settings
from hall_toolkit.runtime.tool import AnyTool
from hall_toolkit.x.fetch import fetch_tool
from hall_toolkit.x.lookup import lookup_tool

if TYPE_CHECKING:
    from hall_toolkit.testing import SimulatedServices


def build_pipeline(settings: Settings, services: "SimulatedServices | None" = None) -> Pipeline:
    halls = load_halls(settings.halls_file) if settings.halls_file else AKIHABARA
    if settings.demo:
        return _demo_pipeline(settings, halls, services)
    return _equipped(Pipeline(settings, halls))


def with_settings(pipeline: Pipeline, settings: Settings) -> Pipeline:
    """A pipeline on the same store and services, even where those live in memory."""
    return _equipped(Pipeline(settings, pipeline.halls, pipeline.transport, pipeline.database))


def photo_reader(pipeline: Pipeline) -> PhotoReader:
    """Reads the photos of posts that are already held, with no X call."""
    gemini = GeminiAccess(pipeline.settings, pipeline.keys, pipeline.database, pipeline.transport)
    return PhotoReader(pipeline.settings, gemini, pipeline.transport)


def _equipped(pipeline: Pipeline) -> Pipeline:
    settings, halls = pipeline.settings, pipeline.halls
    tools: list[AnyTool] = [fetch_tool(settings, halls), investigate_tool(settings, halls)]
    if settings.extended:
        tools += [lookup_tool(settings), draws_tool(settings, halls), images_tool(photo_reader(pipeline))]
    pipeline.tools = {tool.name: tool for tool in tools}
    return pipeline


def _demo_pipeline(settings: Settings, halls: HallList, services: "SimulatedServices | None") -> Pipeline:
    from hall_toolkit.testing.posts import official_account
    from hall_toolkit.testing.services import SimulatedServices

    # Invented posts must never be put in a real account's mouth, nor real keys and budgets be touched.
    halls = replace(halls, halls=tuple(replace(hall, accounts=(official_account(hall.slug),)) for hall in halls))
    stand_ins = {"state_url": "sqlite://", **dict.fromkeys(KEY_FIELDS, SecretStr("demo"))}
    settings = settings.model_copy(update=stand_ins)
    services = services or SimulatedServices(halls={hall.slug: hall.name for hall in halls})
    return _equipped(Pipeline(settings, halls, services))
