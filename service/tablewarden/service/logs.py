"""Operational logs, on standard error: for people on a terminal, JSON anywhere else."""

import logging
import sys

import structlog


def configure_logs() -> None:
    render: list[structlog.typing.Processor] = [
        structlog.dev.ConsoleRenderer(
            colors=False, exception_formatter=structlog.dev.plain_traceback
        )
    ]
    if not sys.stderr.isatty():
        render = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    processors: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[*processors, *render],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )

    libraries = logging.StreamHandler()  # aiohttp and asyncio report through `logging`.
    formatter = structlog.stdlib.ProcessorFormatter
    libraries.setFormatter(
        formatter(processors=[formatter.remove_processors_meta, *processors, *render])
    )
    logging.basicConfig(handlers=[libraries])
