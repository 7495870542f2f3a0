"""Reading the Ray cluster launcher's YAML."""

import pytest

from engine.notation.errors import ScenarioError
from engine.scenario.imported.stand_ins import standing
from tests.formats.support import LAUNCHER, OLD_LAUNCHER, imported, pools, said

GI = 2**30


def with_worker(provider, entry):
    types = f"{{head: {{resources: {{CPU: 1}}}}, w: {entry}}}"
    return imported(f"provider: {{type: {provider}}}\nhead_node_type: head\navailable_node_types: {types}")


def test_declared_resources_win_key_by_key_over_those_of_the_instance_type():
    scenario = imported(LAUNCHER).scenario
    assert pools(scenario)["gpu"].resources == {
        "cpu": 3,
        "memory": int(16 * GI * 0.7),
        "gpu": 1,
        "licence": 2,
        "accelerator_type:A10G": 1,
    }
    assert scenario.autoscaler.head["cpu"] == 0
    assert scenario.autoscaler.head_price_per_hour == 0.096


def test_a_worker_type_without_a_max_takes_the_global_one_and_the_head_type_has_none():
    limits = {name: (pool.min, pool.max, pool.spot) for name, pool in pools(imported(LAUNCHER).scenario).items()}
    assert limits == {"cheap": (1, 12, True), "gpu": (0, 3, False)}


def test_a_head_type_with_workers_of_its_own_is_a_pool_too():
    scenario = imported(LAUNCHER.replace("    boss:\n", "    boss:\n        max_workers: 2\n")).scenario
    assert pools(scenario)["boss"].max == 2


def test_the_head_type_may_go_by_its_default_name():
    text = LAUNCHER.replace("head_node_type: boss\n", "").replace("boss:", "ray.head.default:")
    assert list(pools(imported(text).scenario)) == ["cheap", "gpu"]


def test_what_a_file_leaves_out_has_rays_defaults():
    scenario = imported("cluster_name: tiny\nprovider: {type: aws}").scenario
    settings = scenario.autoscaler
    assert (settings.max_workers, settings.upscaling_speed, settings.idle_timeout) == (2, 1, 300)
    assert [(pool.machine_type, pool.max) for pool in scenario.pools] == [("m5.large", 2)]


def test_the_old_form_has_one_pool_and_the_autoscaler_of_its_time():
    scenario = imported(OLD_LAUNCHER + "initial_workers: 3\n").scenario
    (pool,) = scenario.pools
    assert (pool.min, pool.initial, pool.max, pool.resources["cpu"], pool.spot) == (1, 3, 6, 8, True)
    assert (scenario.autoscaler.version, scenario.autoscaler.target_utilization_fraction) == ("1.0", 0.7)


@pytest.mark.parametrize(
    ("tag", "version"), [("1.2.0", "1.3"), ("2.9.3-gpu", "v1"), ("2.50.0", "v2"), ("latest", "v2")]
)
def test_the_images_tag_chooses_the_autoscaler(tag, version):
    result = imported(f"{LAUNCHER}docker: {{image: 'rayproject/ray-ml:{tag}'}}")
    assert result.scenario.autoscaler.version == version
    assert f"autoscaler is {version}" in said(result, "Assumed")


def test_gpus_attached_on_google_cloud_are_paid_for_even_if_they_are_not_declared():
    gpus = "[{acceleratorType: zones/z/acceleratorTypes/nvidia-tesla-t4, acceleratorCount: 2}]"
    config = f"{{machineType: zones/z/machineTypes/n1-standard-4, guestAccelerators: {gpus}}}"
    (pool,) = with_worker("gcp", f"{{node_config: {config}}}").scenario.pools
    assert (pool.resources["gpu"], pool.price_per_hour) == (0, pytest.approx(0.19 + 2 * 0.35))


def test_a_pod_offers_the_lesser_of_its_request_and_limit_rounded_up():
    sizes = "{requests: {cpu: 1500m}, limits: {cpu: 4, nvidia.com/gpu: 1}}"
    (pool,) = with_worker(
        "kubernetes", f"{{node_config: {{spec: {{containers: [{{resources: {sizes}}}]}}}}}}"
    ).scenario.pools
    assert pool.resources == {"cpu": 2, "gpu": 1}


def test_listed_hosts_are_a_fixed_pool_of_made_up_size():
    scenario = imported("cluster_name: lab\nprovider: {type: local, head_ip: a, worker_ips: [b, c, d]}").scenario
    assert [(pool.min, pool.max) for pool in scenario.pools] == [(3, 3)]
    assert {"pools[worker].resources", "autoscaler.head"} <= {each.path for each in standing(scenario)}


def of_type(name):
    worker = f"{{resources: {{}}, node_config: {{InstanceType: {name}}}}}"
    head = "{resources: {}, node_config: {InstanceType: m5.large}}"
    return imported(f"provider: {{type: aws}}\nhead_node_type: h\navailable_node_types: {{h: {head}, w: {worker}}}\n")


def test_a_type_that_the_catalogue_lacks_gets_a_stand_in_and_no_made_up_size():
    result = of_type("r5.96xlarge")
    assert (result.scenario.instance_types, result.scenario.pools[0].machine_type) == ((), None)
    assert "r5.96xlarge" in said(result, "Ignored")


def test_a_custom_machine_type_has_the_size_in_its_name_and_a_marked_price():
    scenario = of_type("n2-custom-8-32768").scenario
    (custom,) = scenario.instance_types
    assert (custom.resources, custom.price_per_hour) == ({"cpu": 8, "memory": 32 * GI}, 0.3885)
    assert "instance_types[n2-custom-8-32768].price_per_hour" in {each.path for each in standing(scenario)}


def test_resource_flags_in_start_commands_are_reported():
    assert "--num-cpus" in said(imported(LAUNCHER + "head_start_ray_commands: [ray start --num-cpus=0]"), "Ignored")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("head_node_type: boss", "head_node_type: bos", "line 24, head_node_type: .* Did you mean boss"),
        ("max_workers: 3", "max_workers: many", "line 21, .*gpu.max_workers: .* not a whole number"),
        ("min_workers: 1", "min_workers: 13", "line 10, .* below the pool's min"),
    ],
)
def test_a_mistake_is_refused_with_its_line(old, new, words):
    with pytest.raises(ScenarioError, match=f"file-1.yaml: {words}"):
        imported(LAUNCHER.replace(old, new))
