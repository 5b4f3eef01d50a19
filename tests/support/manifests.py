"""The Kubernetes manifests as kubectl renders them, and what a pod would be started with."""

import base64
import subprocess
from functools import cache
from pathlib import Path

import yaml

from tests.support.programs import program

DEPLOY = Path(__file__).parents[2] / "deploy"
BASE = DEPLOY / "kubernetes/base"
OVERLAYS = DEPLOY / "kubernetes/overlays"


def render(folder):
    return list(yaml.safe_load_all(_kustomized(folder)))


@cache
def _kustomized(folder):
    return subprocess.check_output([program("kubectl"), "kustomize", folder])


def pods(objects):
    """The template of each workload's pods, by the workload's name."""
    templates = {}
    for one in objects:
        spec = one.get("spec", {})
        spec = spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec
        if "template" in spec:
            templates[one["metadata"]["name"]] = spec["template"]
    return templates


def container_of(pod):
    (container,) = pod["spec"]["containers"]
    return container


def secret_values(folder):
    """Each Secret's values by their keys, for a folder from `das secrets`."""
    made = {
        one["metadata"]["name"]: {
            key: base64.b64decode(value).decode() for key, value in one["data"].items()
        }
        for one in render(folder)
    }
    return made | {"das-judge-api": {"key": "the operator's own"}}


def environment(pod, secrets):
    values = {}
    for variable in container_of(pod)["env"]:
        if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
            values[variable["name"]] = secrets[reference["name"]][reference["key"]]
        elif "value" in variable:
            values[variable["name"]] = variable["value"]
    return values
