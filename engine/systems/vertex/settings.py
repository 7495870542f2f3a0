"""The settings of Ray on Vertex AI."""

from typing import Annotated, Literal

from ...notation.fields import Lower, Name, Upper, Whole, setting
from ...registry import SystemSettings


class VertexSettings(SystemSettings):
    section = "autoscaler"

    mode: Annotated[Literal["auto", "manual"], Lower] = setting(
        "Scaling",
        "With auto, each pool scales between its min and max. With manual, pools start at their initial size and only "
        "scale actions change it.",
        "auto",
    )
    vpc_peering: bool = setting(
        "VPC peering", "With VPC peering, the cluster's size at creation limits how far it can grow.", False
    )
    head_machine_type: Annotated[Name, Lower] | None = setting(
        "Head's machine type",
        "The head offers no CPUs to tasks, but is billed at this type's price. Empty means not priced.",
        None,
    )


class VertexPoolSettings(SystemSettings):
    section = "pool"
    after = "machine_type"

    accelerator_type: Annotated[Name, Upper] | None = setting(
        "Accelerator", "The GPU's name on Vertex AI, such as NVIDIA_TESLA_T4.", None
    )
    accelerator_count: Whole = setting("Accelerators", "The GPUs on each node.", 0, ge=0, le=1024)
