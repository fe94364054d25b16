"""Where a service keeps its data, and its limits: the KGALIGN_* variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import ByteSize, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from kgalign.errors import InputError
from kgalign.store.memory import machine_memory


class Deployment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KGALIGN_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("kgalign"))
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False, pattern=r"^[a-z][a-z+]*://")
    storage_url: str | None = Field(default=None, repr=False)
    lease_seconds: float | None = Field(default=None, gt=0)
    max_upload: ByteSize = ByteSize(20 * 2**30)
    max_queued: int = Field(default=1000, ge=1)
    max_memory: ByteSize | None = None
    allowed_origins: str = ""

    @property
    def memory(self) -> int:
        """The bytes that one job may be expected to need."""
        return int(self.max_memory or machine_memory())

    @property
    def lease(self) -> float:
        """Seconds of silence after which a worker is taken for dead."""
        # Without a broker no network lies between a worker and its database.
        return self.lease_seconds or (60 if self.broker_url else 15)

    @property
    def origins(self) -> list[str]:
        return [origin.rstrip("/") for origin in self.allowed_origins.replace(",", " ").split()]


def from_environment() -> Deployment:
    try:
        return Deployment()
    except ValidationError as error:
        mistake = error.errors()[0]
        raise InputError(mistake["msg"], part=f"KGALIGN_{mistake['loc'][0]}".upper()) from None
