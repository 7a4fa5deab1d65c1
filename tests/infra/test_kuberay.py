"""The manifests, without a cluster."""

import shlex
import sys
from copy import deepcopy
from importlib.metadata import version
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
from ruamel.yaml import YAML

from pipelines.cluster import CACHE
from pipelines.team import Team

KUBERNETES = "1.33"


@pytest.fixture(scope="module")
def manifests(infra):
    documents = [YAML(typ="safe").load(path) for path in (infra / "kuberay").glob("*.yaml")]
    return {document["kind"]: document for document in documents}


@pytest.fixture(scope="module")
def groups(manifests):
    spec = manifests["RayCluster"]["spec"]
    return [spec["headGroupSpec"], *spec["workerGroupSpecs"]]


def validate(document):
    return kubernetes_validate.validate(document, KUBERNETES, strict=True)


def pod(group):
    return {"apiVersion": "v1", "kind": "Pod", **deepcopy(group["template"])}


def start_options(group):
    return [f"--{name}={value}" for name, value in group["rayStartParams"].items()]


def test_pods_and_plain_objects_fit_the_schemas_of_kubernetes(manifests, groups):
    plain = [document for kind, document in manifests.items() if kind != "RayCluster"]
    assert [validate(document) for document in (*plain, *map(pod, groups))] == [KUBERNETES] * 4


def test_the_check_sees_a_misspelt_field(groups):
    wrong = pod(groups[1])
    wrong["spec"]["volumes"][0]["emptyDir"]["sizeLimt"] = "1Gi"
    with pytest.raises(jsonschema.ValidationError, match="sizeLimt"):
        validate(wrong)


def test_the_cluster_fits_kuberay_and_this_ray(manifests, groups):
    from ray.scripts.scripts import start

    schema = YAML(typ="safe").load(Path(__file__).with_name("raycluster.schema.yaml"))
    jsonschema.validate(manifests["RayCluster"], schema)
    assert manifests["RayCluster"]["spec"]["rayVersion"] == version("ray")
    head, worker = (start.make_context("start", start_options(group)).params for group in groups)
    probes = [group["template"]["spec"]["containers"][0]["livenessProbe"] for group in groups]
    assert [probe["tcpSocket"]["port"] for probe in probes] == [head["port"], worker["node_manager_port"]]


def test_every_node_has_its_credentials_from_the_secret_and_its_volumes(groups, tmp_path):
    offered = Team(tmp_path).configure().variables("AWS_", "RAY_AUTH_TOKEN")
    for group in groups:
        spec = group["template"]["spec"]
        (container,) = spec["containers"]
        variables = {variable["name"]: variable for variable in container["env"]}
        assert all(variables[name]["valueFrom"]["secretKeyRef"]["key"] == name for name in offered)
        assert variables["RAY_AUTH_MODE"]["value"] == "token"
        mounts = {mount["mountPath"]: mount["name"] for mount in container["volumeMounts"]}
        assert {variables[CACHE]["value"], "/dev/shm"} <= mounts.keys()
        assert set(mounts.values()) == {volume["name"] for volume in spec["volumes"]}


@pytest.mark.flow
@pytest.mark.slow
def test_the_heads_command_calls_nobody_with_the_images_settings(groups, image_variables, isolated, tmp_path):
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    start = [
        str(Path(sys.executable).with_name("ray")),
        "start",
        "--head",
        *start_options(groups[0]),
        "--block",
    ]
    script = f'{shlex.join(start)} --temp-dir="$d" & sleep 25; kill $! || exit; wait; rm -r "$d"'
    variables = {"HOME": str(tmp_path), "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "for-this-test"}
    assert isolated(["sh", "-c", f"d=$(mktemp -d -p /tmp); {script}"], image_variables | variables) == set()
