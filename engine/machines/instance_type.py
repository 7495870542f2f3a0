"""An instance type: a machine's size, prices and labels."""

from typing import Annotated, Literal, Self

from ..notation.fields import Lower, Name, Price, Resources, Section, Text, Whole, rare_setting, setting

Cloud = Literal["aws", "gcp", "azure", "other"]
CLOUD_TITLES = {"aws": "AWS", "gcp": "Google Cloud", "azure": "Azure", "other": "another cloud"}

ARCH = "kubernetes.io/arch"
OS = "kubernetes.io/os"
MI, GI = 2**20, 2**30


class InstanceType(Section):
    """A machine that a pool can name, or that an autoscaler can choose."""

    name: Annotated[Name, Lower] = setting(
        "Name", "The type's name, such as g5.xlarge. Its family and size labels are read from it."
    )
    resources: Resources = setting("Resources", "The nominal size, before anything is reserved for the system.")
    price_per_hour: Price = setting("Price per hour", "The on-demand price.")
    cloud: Annotated[Cloud, Lower] = setting(
        "Cloud", "The cloud that sells it. An autoscaler that is tied to a cloud uses only that cloud's types.", "aws"
    )
    gpu_model: Text = rare_setting("GPU model", "The GPU's name, such as A10G, which requirements can match.", "")
    max_pods: Whole | None = rare_setting(
        "Pod slots",
        "The most pods on a node; on AWS the memory reserved for the system grows with it. Empty means the usual "
        "number for its size.",
        None,
        ge=1,
    )
    spot_price_per_hour: Price | None = rare_setting(
        "Spot price per hour", "Empty means the on-demand price, less the autoscaler's spot discount.", None
    )
    devices: Resources = rare_setting(
        "Devices", "What else a Kubernetes node of this type offers to pods, such as vpc.amazonaws.com/efa.", {}
    )
    labels: dict[Text, Text] = rare_setting(
        "Labels", "Its nodes' labels, in addition to those that are read from its name and size.", {}
    )

    def price(self, *, spot: bool, discount: float) -> float:
        """For an hour. The discount counts only where the spot price is not known."""
        if not spot:
            return self.price_per_hour
        if self.spot_price_per_hour is not None:
            return self.spot_price_per_hour
        return round(self.price_per_hour * (1 - discount), 9)

    def with_gpus(self, count: float, price_of_each: float, discount: float) -> Self:
        """With GPUs attached. Their spot prices are not known, so the discount gives them."""
        added = count * price_of_each
        changes = {
            "resources": self.resources | {"gpu": self.resources.get("gpu", 0) + count},
            "price_per_hour": self.price_per_hour + added,
            "spot_price_per_hour": self.price(spot=True, discount=discount) + added * (1 - discount),
        }
        return self.model_copy(update=changes)
