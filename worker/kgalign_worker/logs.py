"""The log of every service process: a JSON object to a line, or plain text on a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime

context: dict[str, object] = {}
"""Added to every line. A job's process names its job here, for the engine's lines too."""


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **context,
            **{n: getattr(record, n) for n in ("job", "graph", "attempt") if hasattr(record, n)},
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def log_to_stderr(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(plain if sys.stderr.isatty() else JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.captureWarnings(True)
    for package in ("kgalign", "kgalign_api", "kgalign_cli", "kgalign_worker"):
        logging.getLogger(package).setLevel(level)
