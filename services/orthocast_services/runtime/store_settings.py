"""The settings of the store, which the server and the operator's commands share."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, FilePath, SecretStr, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from orthocast.errors import InputError
from orthocast.store.folder import FolderStore
from orthocast.store.identity import Identity, PodIdentity, WebIdentity
from orthocast.store.objects import Store
from orthocast.store.s3 import S3Store
from orthocast_services.runtime.inputs import BUCKET

_CREDENTIALS = {
    "keys": ("s3_access_key", "s3_secret_key"),
    "web-identity": ("s3_sts_endpoint", "aws_web_identity_token_file"),
    "pod-identity": (
        "aws_container_credentials_full_uri",
        "aws_container_authorization_token_file",
    ),
}


class StoreSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ORTHOCAST_", env_ignore_empty=True, frozen=True)

    store: str = "~/.local/share/orthocast/store"
    s3_endpoint: str = ""
    s3_access_key: str = ""
    s3_secret_key: SecretStr = SecretStr("")
    s3_region: str = "us-east-1"
    s3_ca: FilePath | None = None
    s3_identity: Literal["keys", "web-identity", "pod-identity"] = "keys"
    s3_sts_endpoint: str = ""

    # The platform sets these. They count only once `s3_identity` chooses them.
    aws_role_arn: str = Field(default="", alias="aws_role_arn")
    aws_web_identity_token_file: str = Field(default="", alias="aws_web_identity_token_file")
    aws_container_credentials_full_uri: str = Field(
        default="", alias="aws_container_credentials_full_uri"
    )
    aws_container_authorization_token_file: str = Field(
        default="", alias="aws_container_authorization_token_file"
    )

    def open_store(self) -> Store:
        if not self.store.startswith("s3://"):
            return FolderStore(Path(self.store).expanduser())
        return self.open_bucket(self.store.removeprefix("s3://").rstrip("/"))

    def open_bucket(self, bucket: str) -> S3Store:
        return S3Store(
            bucket,
            endpoint=self.s3_endpoint,
            access_key=self.s3_access_key,
            secret_key=self.s3_secret_key.get_secret_value(),
            region=self.s3_region,
            authority=self.s3_ca,
            identity=self._identity(),
        )

    def _identity(self) -> Identity | None:
        if self.s3_identity == "web-identity":
            token_file = Path(self.aws_web_identity_token_file)
            return WebIdentity(self.s3_sts_endpoint, token_file, self.aws_role_arn)
        if self.s3_identity == "pod-identity":
            token_file = Path(self.aws_container_authorization_token_file)
            return PodIdentity(self.aws_container_credentials_full_uri, token_file)
        return None

    @model_validator(mode="after")
    def _check_store(self) -> Self:
        if "://" in self.store:
            if not re.fullmatch(f"s3://{BUCKET}/?", self.store):
                raise bad_setting("ORTHOCAST_STORE must be a folder or s3://bucket.")
            self._need_s3("A bucket")
        return self

    def _need_s3(self, feature: str) -> None:
        self._need(feature, "s3_endpoint", *_CREDENTIALS[self.s3_identity])

    def _need(self, feature: str, *names: str) -> None:
        if absent := [variable(name) for name in names if not getattr(self, name)]:
            raise bad_setting(f"{feature} also needs {' and '.join(absent)}.")


def variable(name: str) -> str:
    return name.upper() if name.startswith("aws_") else f"ORTHOCAST_{name.upper()}"


def bad_setting(message: str) -> InputError:
    return InputError("BAD_SETTING", message)
