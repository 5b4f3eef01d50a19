import json

import pytest

from das.errors import InvalidInput
from das_judge.choice import JudgeOptions, choose_judges
from tests.support import speeches

SEARCH = ("search", "--corpus", "speeches", "--id", speeches.documents()[0].id)


@pytest.mark.slow
def test_named_judges_a_dry_run_and_a_limit_on_calls(das_command, speeches_file, remote):
    das = das_command
    (das.folder / "judges.toml").write_text(
        f'version = 1\n[judges.local]\nkind = "chat"\n[judges.api]\nkind = "remote"\nurl = "{remote.url}"\n'
        'api_key_env = "MY_KEY"\ninput_price = 1\n'
    )
    das("index", speeches_file, "--corpus", "speeches")
    local = das(*SEARCH, "--judges", "judges.toml", "--dry-run", PYTHONPROFILEIMPORTTIME=1)
    # For a pool of 79: 34 probes, 8 groups that hold everyone, and 2 for each of 5 trials.
    assert "At most 52 judge calls" in local.stdout
    assert " torch\n" not in local.stderr

    api = (*SEARCH, "--judges", "judges.toml", "--judge", "api")
    estimate = das.json(*api, "--dry-run", "--tournament", "paper")
    assert (estimate["judge_calls"], estimate["cost"]) == (40, estimate["input_tokens"] / 1e6)
    assert "run it again" in das(*api, "--max-calls", 6, status=6, MY_KEY="k").stderr
    finished = das(*api, "--format", "json", MY_KEY="k")
    result = json.loads(finished.stdout)
    assert (result["cached_calls"], result["judge_trusted"]) == (6, False)
    assert "The judge was not trusted" in finished.stderr
    keys = [headers["authorization"] for headers in remote.headers]
    assert keys == ["Bearer k"] * (6 + result["judge_calls"])
    assert "no dense vectors" in das(*api, "--preset", "paper", status=2).stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[judges.a]\nkind = ", "not valid TOML"),
        ('version = 2\n[judges.a]\nkind = "chat"', "Upgrade DAS"),
        ('[judge.a]\nkind = "chat"', r"\[judges.NAME\]"),
        ('[judges.a]\nkind = "chat"\napi_key = "k"', "keys among api_key_env"),
        ('[judges.a]\nkind = "chat"\nconcurrency = "many"', r"\[judges.a\], concurrency"),
        ('[judges.a]\nmodel = "m"', "kind: Field required"),
        ('[judges.a]\nkind = "remote"\nprofile = "openai"', r"\[judges.a\]: .* model's name"),
    ],
)
def test_a_wrong_judges_file_names_its_fault(tmp_path, content, words):
    (tmp_path / "judges.toml").write_text(content)
    with pytest.raises(InvalidInput, match=words):
        choose_judges("", tmp_path / "judges.toml", JudgeOptions())


def test_an_option_of_zero_counts_as_given():
    free = JudgeOptions(profile="vllm", input_price=0)
    (spec,) = choose_judges("", None, free)
    assert (spec.kind, spec.input_price, spec.timeout_seconds) == ("remote", 0, 300)
    with pytest.raises(InvalidInput, match="set input_price in the list"):
        choose_judges("", [spec], free)
    with pytest.raises(InvalidInput, match="timeout must be above 0"):
        choose_judges("", None, JudgeOptions(profile="vllm", timeout_seconds=0))
