"""The base class of internal messages."""

from pydantic import BaseModel, ConfigDict


class InternalModel(BaseModel):
    """A message between services. Its `bytes` fields are serialized as base64."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
