"""The rights that an operator can withhold from a token, and the tokens file that records it."""

import time

import pytest
from typer.testing import CliRunner

from das import Document, SearchOptions, Target, errors
from das_cli.main import app
from das_serving.auth.access import Gate, Right, read_tokens
from tests.support.deployments import Deployment
from tests.support.sites import IDS, running_site

PLAIN = SearchOptions(judge="none")
PROBES = [
    (Right.OUTSIDE_TEXTS, Target(text="liberty"), ()),
    (Right.OUTSIDE_TEXTS, Target(id=IDS[0], text="liberty", only=IDS[:1]), ()),
    (Right.OUTSIDE_TEXTS, Target(id=IDS[0]), [Document("probe", "liberty")]),
    (Right.METADATA_FILTERS, Target(id=IDS[0], exclude_metadata={"year": "1790"}), ()),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running_site(Deployment(tmp_path_factory.mktemp("site") / "home")) as started:
        started.without = {right: started.client(right, withheld=[right]) for right in Right}
        yield started


@pytest.mark.parametrize(("right", "target", "extras"), PROBES)
def test_every_way_to_probe_needs_its_right_and_no_other(site, right, target, extras):
    targets = [IDS[1], target]
    client = site.without[right]
    for call in (client.search_many, client.estimate, client.submit):
        with pytest.raises(errors.PermissionDenied, match=f"token with the right {right} "):
            list(call("c", targets, PLAIN, extra_candidates=extras))
    assert client.search("c", IDS[0], PLAIN).matches
    (other,) = set(Right) - {right}
    allowed = site.without[other].search_many("c", targets, PLAIN, extra_candidates=extras)
    assert all(result.matches for result in allowed)


def make_token(file, name, *options):
    arguments = ["token", name, "--tokens", str(file), "--corpus", "c", "--action", "search"]
    return CliRunner().invoke(app, [*arguments, *options], catch_exceptions=False)


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_version_1_file_is_upgraded_with_its_comments_and_its_tokens_keep_all(
    tmp_path, start, line_end
):
    file = tmp_path / "tokens.toml"
    ann_table = f"[tokens.ann]\ncorpora = [ '*' ]  # All.\nactions = []\nsha256 = '{'0' * 64}'\n"
    file.write_text(f"{start}version = 1\n\n{ann_table}# Ann leaves in May.", newline=line_end)
    before = file.read_bytes()
    assert [token.name for token in read_tokens(file)] == ["ann"]

    make_token(file, "bob", "--withhold", "outside-texts", "--daily-judge-calls", "0")
    assert file.read_bytes().startswith(before.replace(b"version = 1", b"version = 2"))
    ann, bob = read_tokens(file)
    assert (list(map(ann.may, Right)), ann.daily_judge_calls) == ([True, True], None)
    assert (list(map(bob.may, Right)), bob.daily_judge_calls) == ([False, True], 0)


@pytest.mark.parametrize(
    "layout",
    ["", "# None yet.", "[tokens]", "tokens = {}", "[tokens]\nann = ANN", "tokens.ann = ANN"],
)
def test_a_token_is_added_to_any_layout_and_the_file_keeps_its_mode_and_link(tmp_path, layout):
    file, link = tmp_path / "tokens.toml", tmp_path / "link.toml"
    file.write_text(layout.replace("ANN", f"{{corpora = [], actions = [], sha256 = '{'0' * 64}'}}"))
    file.chmod(0o640)
    link.symlink_to(file)
    make_token(link, "bob@example.org")
    names = [token.name for token in read_tokens(file)]
    assert names == ["ann"] * ("ANN" in layout) + ["bob@example.org"]
    assert "version = 2" in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o640


def test_a_file_that_adding_would_garble_is_left_as_it_is(tmp_path):
    file = tmp_path / "tokens.toml"
    dotted = f"tokens.ann.corpora = []\ntokens.ann.actions = []\ntokens.ann.sha256 = '{'0' * 64}'\n"
    file.write_text(dotted)
    with pytest.raises(errors.InvalidInput, match=r"\[tokens\.NAME\]"):
        make_token(file, "bob")
    assert file.read_text() == dotted


def test_a_limit_that_would_not_hold_is_refused_or_pointed_out(tmp_path):
    file = tmp_path / "tokens.toml"
    with pytest.raises(errors.InvalidInput, match="outside-texts, metadata-filters"):
        make_token(file, "ann", "--withhold", "outside")
    shown = make_token(file, "ann", "--withhold", "outside-texts", "--action", "index").stderr
    assert "can still add a text" in shown
    good = file.read_text()
    for wrong, right in (
        ('"outside"', '"outside-texts"'),
        ("withhold", "withheld"),
        ("daily_judge_calls = -1\nsha256", "sha256"),
        ("version = 3", "version = 2"),
    ):
        file.write_text(good.replace(right, wrong))
        with pytest.raises(errors.InvalidInput, match=r"tokens\.toml"):
            read_tokens(file)


def test_a_replica_whose_file_is_older_than_a_job_does_not_take_its_token_for_revoked(tmp_path):
    file = tmp_path / "tokens.toml"
    make_token(file, "ann")
    gate = Gate(file, "")
    with pytest.raises(errors.Unavailable, match="out of date"):
        gate.look_up("new", "", admitted=time.time() + 5)
    with pytest.raises(errors.Unauthenticated, match="revoked"):
        gate.look_up("gone", "", admitted=time.time() - 60)
