"""Prometheus metrics at /metrics, and a log record for each request."""

import logging
import time
from collections.abc import Iterable, Mapping
from http import HTTPMethod

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pd_arena.api.access import PREFIX, route_path
from pd_arena.api.dependencies import Ctx
from pd_arena.errors import Unavailable
from pd_arena.services.context import Context
from pd_arena.services.health import get_totals, living_workers

log = logging.getLogger(__name__)

_POLLED = ("/health", f"{PREFIX}/health", "/metrics")


def monitor(app: FastAPI) -> None:
    """Have an app observe its requests, and serve /metrics for Prometheus."""
    registry = CollectorRegistry()
    app.add_middleware(_Observer, registry=registry)

    @app.get("/metrics", include_in_schema=False)
    async def metrics(ctx: Ctx) -> Response:
        text = generate_latest(_Collected(await _from_database(ctx))) + generate_latest(registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Collected:
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


async def _from_database(ctx: Context) -> list[Metric]:
    """The same from every process. They are gauges, because deleting an experiment lowers them."""
    up = ("pd_arena_database_up", "Whether the database answered.")
    try:
        stored, workers = await get_totals(ctx), await living_workers(ctx)
    except Unavailable:
        return [GaugeMetricFamily(*up, 0)]
    return [
        GaugeMetricFamily(*up, 1),
        GaugeMetricFamily(
            "pd_arena_workers", "Live workers that take any job.", sum(w.shared for w in workers)
        ),
        _gauge("matches", "Matches that have been scheduled.", "status", stored.matches),
        _gauge("experiments", "Experiments.", "status", stored.experiments),
        _gauge("calls", "Model calls that have ended.", "outcome", stored.calls),
        _gauge("calls_in_flight", "Model calls that await a reply.", "provider", stored.in_flight),
        _gauge("tokens", "Tokens of answered calls.", "direction", stored.tokens),
        _gauge("cost_usd", "US dollars, without models of unknown price.", "certainty", stored.cost_usd),
        _gauge("jobs", "Units of work for the workers.", "state", stored.jobs),
    ]


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"pd_arena_{name}", meaning, labels=[label])
    for labelled, value in values.items():
        gauge.add_metric([labelled], value)
    return gauge


class _Observer:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter(
            "pd_arena_http_requests",
            "Requests to this process.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "pd_arena_http_request_seconds",
            "Time to the end of the answer.",
            ["route"],
            buckets=(0.01, 0.05, 0.25, 1, 5, 30),
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        status, started = 500, time.perf_counter()

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """Labels come from closed lists, or a client could make the metrics grow without end."""
        route = _template(scope)
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        facts = {"method": method, "path": scope["path"], "status": status, "ms": round(seconds * 1000, 1)}
        log.log(logging.DEBUG if route in _POLLED else logging.INFO, "Request", extra=facts)


def _template(scope: Scope) -> str:
    """A route does not know the prefix that it was included under."""
    template = getattr(scope.get("route"), "path_format", None)
    if template is None:
        return "other"
    return f"{PREFIX}{template}" if route_path(scope).startswith(PREFIX) else str(template)
