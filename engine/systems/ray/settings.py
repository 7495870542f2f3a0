"""The settings of Ray's scheduler and autoscalers."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from ...notation.fields import Duration, Lower, Number, Price, Resources, rare_setting, setting
from ...registry import Feature, SystemSettings

RAY_AUTOSCALER = ("autoscaler:ray",)

RayVersion = Literal["v2", "v1", "1.3", "1.0"]


def _version(value: object) -> object:
    """YAML reads 1.3 as a number, and some writers turn 1.0 into 1."""
    return str(float(value)) if type(value) is float or (type(value) is int and value == 1) else value


class RaySettings(SystemSettings):
    section = "autoscaler"

    version: Annotated[RayVersion, Lower, BeforeValidator(_version)] = setting(
        "Version",
        "v2 and v1 are the two autoscalers in Ray 2.61; 1.3 and 1.0 are the autoscalers of those old releases.",
        "v2",
        only=RAY_AUTOSCALER,
    )
    head: Resources = setting(
        "Head node",
        "What the head node offers to tasks. It is in no pool and is never removed.",
        {"cpu": 0},
        only=RAY_AUTOSCALER,
    )
    head_price_per_hour: Price = rare_setting(
        "Head's price per hour", "What the head node costs.", 0.0, only=(Feature.HEAD_NODE,)
    )
    upscaling_speed: Number | None = setting(
        "Upscaling speed",
        "A pool can launch this many times its running nodes at once, but at least 1 in v2 and 5 in the others. So 0 "
        "does not switch scaling off. Empty means 1.",
        None,
        only=("ray:v2", "ray:v1", "ray:1.3"),
        ge=0,
        le=10**9,
    )
    idle_timeout: Duration = setting(
        "Idle timeout", "A node that has run nothing for longer than this is removed.", 300.0, only=RAY_AUTOSCALER
    )
    target_utilization_fraction: Number | None = setting(
        "Target utilisation",
        "Ray 1.0 sizes the cluster so that this share of it is in use, by default 0.8. v1 and 1.3 use it in place of "
        "an upscaling speed that is empty or 0.",
        None,
        only=("ray:v1", "ray:1.3", "ray:1.0"),
        ge=0,
        le=1,
    )

    def timers(self) -> list[float]:
        return [self.idle_timeout]


class RayPoolSettings(SystemSettings):
    section = "pool"
    after = "spot"

    idle_timeout: Duration | None = rare_setting(
        "Idle timeout", "This replaces the autoscaler's idle timeout for the pool.", None, only=("ray:v2",)
    )

    def timers(self) -> list[float]:
        return [self.idle_timeout or 0]


class RayJobSettings(SystemSettings):
    section = "job"
    after = "label_selector"

    kind: Annotated[Literal["task", "actor"], Lower] = rare_setting(
        "Kind", "Tasks and actors are placed and counted in the same way.", "task", only=("scheduler:ray",)
    )
