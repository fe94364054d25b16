"""The log format of every service process."""

import logging


def log_to_stderr(level: int = logging.INFO) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    for package in ("kgalign", "kgalign_api", "kgalign_worker"):
        logging.getLogger(package).setLevel(level)
