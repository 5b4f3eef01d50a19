"""The pipeline's job, run with its manifest's command and variables. Only the paths change."""

import csv
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from das.errors import InvalidInput, Refused
from tests.support import speeches
from tests.support.manifests import OVERLAYS, container_of, environment, pods, render

PIPELINE = OVERLAYS / "pipeline"
# So few rows cannot be measured, and are refused unless these are accepted.
ACCEPTING = "--accept unmeasured --accept outside --accept within"


def spec_of(kind, name):
    (found,) = (o for o in render(PIPELINE) if (o["kind"], o["metadata"]["name"]) == (kind, name))
    return found["spec"]


def selects(selector, labels):
    operators = {"In": True, "NotIn": False}
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        (labels.get(rule["key"]) in rule["values"]) == operators[rule["operator"]]
        for rule in selector.get("matchExpressions", [])
    )


def test_a_refusal_fails_the_job_without_another_try():
    job = spec_of("CronJob", "das-pipeline")["jobTemplate"]["spec"]
    first = job["podFailurePolicy"]["rules"][0]
    assert (first["action"], first["onExitCodes"]["operator"]) == ("FailJob", "In")
    assert first["onExitCodes"]["values"] == [InvalidInput.exit_code, Refused.exit_code]
    assert job["template"]["spec"]["restartPolicy"] == "Never"


def test_the_labels_have_no_way_out_of_the_pod():
    objects = render(PIPELINE)
    others = pods(objects)
    pod = others.pop("das-pipeline")
    policies = [one["spec"] for one in objects if one["kind"] == "NetworkPolicy"]
    own = [one for one in policies if selects(one["podSelector"], pod["metadata"]["labels"])]
    assert own
    assert not any("egress" in policy or "ingress" in policy for policy in own)
    dns = spec_of("NetworkPolicy", "dns")["podSelector"]
    assert all(selects(dns, other["metadata"]["labels"]) for other in others.values())
    assert "DAS_SERVER" not in environment(pod, secrets={})
    assert not any(claim in json.dumps(others) for claim in ("das-export", "das-release-keys"))


class Job:
    def __init__(self, folder):
        self.folder = folder
        for name in ("export", "results", "private", "scripts"):
            (folder / name).mkdir(parents=True)
        for one in render(PIPELINE):
            for name, script in one.get("data", {}).items():
                (folder / "scripts" / name).write_text(script)

    def export(self, rows):
        with (self.folder / "export/export.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", "text", "written by"])
            table.writerows([row["id"], row["text"], f"label-{row['author']}"] for row in rows)

    def run(self, status, **changes):
        """Return the names of the files in the run's folder of results."""
        pod = pods(render(PIPELINE))["das-pipeline"]
        variables = {name: self._here(value) for name, value in environment(pod, {}).items()} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "READING": "--text-field text --author-field 'written by'",
        }
        # The image has no model.
        variables["PROTECT"] = (
            f"--name-model none --meaning-model none {changes.pop('PROTECT', '')}"
        )
        command = list(map(self._here, container_of(pod)["command"]))
        done = subprocess.run(
            command, env=os.environ | variables | changes, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        self.results = max((self.folder / "results").iterdir())
        written = {path.name: path.read_text() for path in self.results.iterdir()}
        assert "label-" not in done.stdout + done.stderr + "".join(written.values())
        return set(written)

    def _here(self, value):
        return f"{self.folder}{value}" if value.startswith("/") else value


@pytest.mark.slow
def test_only_a_run_that_passes_leaves_a_release_and_the_next_is_held_against_it(tmp_path):
    job = Job(tmp_path / "with a space")
    job.export(speeches.rows()[:40:2])
    reports = {"audit.html", "protection.html", "record.json"}
    assert job.run(Refused.exit_code, AUDIT="--fail-on weak", PROTECT=ACCEPTING) == {"audit.html"}
    assert job.run(0, PROTECT=ACCEPTING) == {*reports, "release.jsonl"}
    private = sorted((job.folder / "private").iterdir())
    assert [path.suffix for path in private] == [".jsonl", ".csv", ".sha256"]
    assert private[0].read_bytes() == (job.results / "release.jsonl").read_bytes()
    released = job.results
    job.run(0)
    assert job.results == released

    job.export(speeches.rows()[:40])
    assert job.run(Refused.exit_code) == reports
    assert sorted((job.folder / "private").iterdir()) == private
    hashes = json.loads((job.results / "record.json").read_text())["input_sha256"]
    assert hashlib.sha256(private[0].read_bytes()).hexdigest() in hashes
