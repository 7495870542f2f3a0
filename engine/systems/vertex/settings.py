"""The settings of Ray on Vertex AI."""

from typing import Annotated, Literal

from ...notation.fields import (
    Lower,
    Name,
    Upper,
    Whole,
    setting,
)
from ...registry import SystemSettings

VERTEX = ("autoscaler:vertex",)


class VertexSettings(SystemSettings):
    section = "autoscaler"

    mode: Annotated[Literal["auto", "manual"], Lower] = setting(
        "Scaling",
        "auto: each pool moves between its min and max. manual: pools start at their initial size and change only by "
        "scale actions.",
        "auto",
        only=VERTEX,
    )
    vpc_peering: bool = setting(
        "VPC peering", "The cluster's size at creation then sets a ceiling on its nodes.", False, only=VERTEX
    )
    head_machine_type: Annotated[Name, Lower] | None = setting(
        "Head's machine type",
        "The head offers no CPUs to tasks, but is billed at this type's price. Empty: it is not priced.",
        None,
        only=VERTEX,
    )


class VertexPoolSettings(SystemSettings):
    section = "pool"
    after = "machine_type"

    accelerator_type: Annotated[Name, Upper] | None = setting(
        "Accelerator", "The GPU, under its Vertex AI name, such as NVIDIA_TESLA_T4.", None, only=VERTEX
    )
    accelerator_count: Whole = setting("Accelerators", "GPUs on each node.", 0, only=VERTEX, ge=0, le=1024)
