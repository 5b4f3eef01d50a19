import hashlib
import json
from dataclasses import asdict
from datetime import date, datetime
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from das import Dataset, Document
from das._protect.columns import column_name, keep_columns
from das.errors import InvalidInput

AUTHORS = ["obrack", "obrack", "tferrow", "tferrow", "Ida Märlow", "Ida Märlow"]
IDS = [f"k{n}x7" for n in range(6)]


def table(authors=None, ids=None, **columns):
    """By default, each row has an author of its own."""
    rows = range(len(next(iter(columns.values()))))
    ids = ids or [f"row{n}" for n in rows]
    authors = authors or [f"writer{n}" for n in rows]
    return Dataset(
        [Document(name, f"The bridge shuts on day {n}") for n, name in enumerate(ids)],
        {name: frozenset([author]) for name, author in zip(ids, authors, strict=True) if author},
        values={ids[n]: {name: values[n] for name, values in columns.items()} for n in rows},
    )


def coarsened(values, grain):
    kept = keep_columns(table(x=values), [f"x:{grain}"])
    return [row["x"] for row in kept.values.values()]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("OBRACK", "label"),
        ("/user/obrack", "label"),
        ("theobrack99", "label"),
        ("/user/tferrow", "label"),
        ("for ida%20marlow", "label"),
        ({"by": ["obrack"]}, "label"),
        (hashlib.md5(b"obrack").hexdigest(), "label"),
        ("/r/town/comments/k0x7/", "old ids"),
        ("t1_k3x7", "old ids"),
        ("someone@example.org", r"identifiers \(email"),
        (["+44 7700 900123"], r"identifiers \(phone"),
        ("Honestly the new rota is a complete mess", "prose.*--text-field x"),
        ("Who signed this?", "prose"),
        ("新的排班表真是一团糟谁批准的", "prose"),
    ],
)
def test_one_telling_cell_refuses_its_column_and_is_not_quoted(cell, reason):
    dataset = table(AUTHORS, IDS, x=[cell, *["north", "south"] * 2, "north"])
    with pytest.raises(InvalidInput, match=f"'x' cannot be kept.*{reason}") as error:
        keep_columns(dataset, [])
    assert str(cell) not in str(error.value)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (["zq", "zq", "vw", "vw", "mk", "mk"], "one value for each author"),
        ([1, 2, 3, 4, 5, 6], "old ids"),
        ([None, None, "/posts/3", None, None, None], "old ids"),
        (["x-s1", "x-s1", "x-s2", "x-s2", "x-s3", "x-s3"], "label"),
        (["the bridge shuts"] * 6, "prose"),
    ],
)
def test_short_labels_ids_and_copies_count_where_they_are_the_rule(values, reason):
    dataset = table(["s1", "s1", "s2", "s2", "s3", "s3"], list("123456"), x=values)
    with pytest.raises(InvalidInput, match=reason):
        keep_columns(dataset, [])


@pytest.mark.parametrize(
    "values",
    [
        [1, 5, 3, 3, 2, 1],
        ["7/1/2024 9:05 AM", "7/9/2024 9:05 AM", None, None, None, "7/20/2024 10:30 PM"],
        [34, 34, 51, 51, 29, 29],
        ["2024-01-02", "2024-02-02", "3/4/2024", "2024-04-04T10:30:00Z", "5 May 2024", None],
        [1_385_424_000 + n for n in range(6)],
        ["4: Above the threshold, but I would not mind a rejection.", "Neither agree nor disagree"]
        * 3,
        ["Computer Science", "Human Resources", "New York", "Sales", "en-GB", "Q3 2024"],
        [True, ["a", "b"], {"k": -0.5}, None, "", 1234567.25],
    ],
)
def test_ordinary_values_are_kept_as_they_are(values):
    dataset = table(["s1", "s1", "s2", "s2", "s3", "s3"], list("123456"), x=values)
    assert [row["x"] for row in keep_columns(dataset, ["x"]).values.values()] == values


def test_a_columns_name_tells_people_from_places_and_things():
    keep_columns(table(country=["Jordan"], productId=["B00005ML71"], version=["2.0.1.4"]), [])
    for name, cell in [
        ("country_manager", "Sarah Connor"),
        ("staff_no", 48213),
        ("city", "a@b.org"),
    ]:
        with pytest.raises(InvalidInput, match="direct identifiers"):
            keep_columns(table(**{name: [cell]}), [])


def test_other_rows_numeric_ids_count_only_where_the_column_is_made_of_them():
    ids = [str(1_385_424_000 + n) for n in range(4)]
    keep_columns(table(ids=ids, at=[1_385_424_002, 1_385_500_000, 1_385_600_000, None]), [])
    with pytest.raises(InvalidInput, match="old ids"):
        keep_columns(table(ids=ids, parent=[None, int(ids[0]), int(ids[0]), int(ids[1])]), [])


def test_an_allowed_kind_may_be_kept():
    dataset = table(x=["https://example.org/a", "https://example.org/b"])
    with pytest.raises(InvalidInput, match="--allow url"):
        keep_columns(dataset, [])
    keep_columns(dataset, [], allow=["url"])


def test_the_names_of_the_releases_own_columns_are_refused():
    for name in ("ID", "Text"):
        with pytest.raises(InvalidInput, match="has its own"):
            keep_columns(table(**{name: ["a"]}), [])
    texts = {"d": {"pros": "a", "cons": "b"}}
    with pytest.raises(InvalidInput, match="has its own"):
        keep_columns(Dataset([Document("d", "a\n\nb", {"Pros": "x"})], texts=texts), [])


def test_a_dataset_built_by_hand_keeps_its_metadata_and_prints_none():
    dataset = Dataset(
        [Document("d1", "One.", {"age": "37", "site": "leeds"}), Document("d2", "Two.")]
    )
    kept = keep_columns(dataset, ["Age:10"])
    assert kept.values == {"d1": {"age": 30, "site": "leeds"}, "d2": {"age": None, "site": None}}
    assert "leeds" not in repr(kept)
    assert "d1" not in repr(kept)
    with pytest.raises(InvalidInput, match=r"'town'.*age, site"):
        keep_columns(dataset, ["town"])
    with pytest.raises(InvalidInput, match="two ways"):
        keep_columns(dataset, ["age", "age:10"])


def test_a_colon_is_part_of_a_name_unless_a_grain_follows_it():
    specs = ["date:year", "age:2.5", "dc:date", "dc:date:month", "Rating:", "Q1:2:"]
    assert [*map(column_name, specs)] == ["date", "age", "dc:date", "dc:date", "Rating:", "Q1:2"]
    assert column_name("Q1:2", ["Q1:2"]) == "Q1:2"
    assert keep_columns(table(**{"Q1:2": [7]}), ["Q1:2:"]).values == {"row0": {"Q1:2": 7}}


@pytest.mark.parametrize(
    "value",
    [
        *(
            "2013-11-26",
            "2013-11-26T23:59:59.5-08:00",
            "2013/11/26 9:05",
            "2013-11",
            "2013年11月26日",
        ),
        *(
            date(2013, 11, 26),
            datetime(2013, 11, 26, 9),
            20131126,
            "26.11.2013",
            "11/26/2013 9:05 PM",
        ),
        *(1_385_424_000, "1385424000", 1_385_424_000_000, 1_385_424_000.5),
        *(
            "26 Nov 2013",
            "November 26, 2013",
            "Tue, 26 Nov 2013 10:00:00 -0800 (PST)",
            "26-Nov-2013",
        ),
    ],
)
def test_a_date_becomes_its_year_or_month(value):
    assert coarsened([value, None], "year") == [2013, None]
    assert coarsened([value, ""], "month") == ["2013-11", None]


def test_the_order_of_day_and_month_comes_from_the_column_and_is_never_guessed():
    assert coarsened(["01/02/2024", "13/02/2024"], "month") == ["2024-02", "2024-02"]
    assert coarsened(["01/02/2024", "02/13/2024"], "month") == ["2024-01", "2024-02"]
    for values in (["01/02/2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]):
        with pytest.raises(InvalidInput, match="either way"):
            coarsened(values, "month")


@pytest.mark.parametrize(
    ("value", "grain"),
    [
        *[(value, "year") for value in ("soon", "01/02/03", "2013-13-01", 5, True, [2013])],
        *[(value, "10") for value in ("1,234", "30 years", True, float("inf"), "2013-11-26")],
        (5, "0"),
    ],
)
def test_what_cannot_be_coarsened_is_refused(value, grain):
    with pytest.raises(InvalidInput, match=f"--keep-field x:{grain}: "):
        coarsened([value], grain)


def test_a_number_becomes_the_start_of_its_band():
    assert coarsened([37, 40, "−2", "19", "39,5", "n/a"], "10") == [30, 40, -10, 10, 30, None]
    assert coarsened([0.3, 0.79], "0.1") == [0.3, 0.7]


def test_the_figures_of_a_worked_example():
    risk = keep_columns(table(list("ppqqr"), x=[10, 10, 10, 20, 30]), []).measure()
    assert (risk.singled_out, risk.in_small_groups, risk.passes) == (0.4, 1, False)
    # Each row of p has p's other among its two neighbours, and no row of q has.
    assert (risk.linked, risk.linked_chance) == (0.25, 0.25)
    assert "(x) singles out 40.0% of the rows" in risk.sentence
    assert json.loads(json.dumps(asdict(risk)))["kept"] == ["x"]


def test_only_the_released_rows_hide_one_another():
    kept = keep_columns(table(x=["north", "south"] * 5), [])
    assert kept.measure().passes
    assert not kept.measure(list(kept.values)[1:]).passes
    assert kept.measure([]).passes


def test_groups_that_are_mostly_one_author_fail_however_many_others_they_have():
    authors = [*["p"] * 20, *"abcd", *["q"] * 20, *"efgh"]
    risk = keep_columns(table(authors, x=[0] * 24 + [1] * 24), []).measure()
    assert (risk.in_small_groups, risk.passes) == (0, False)
    assert "same author 82.6% of the time" in risk.sentence


def test_the_proposal_coarsens_no_more_than_it_must_and_drops_last():
    cells = list(product((2020, 2021), (3, 9), range(1, 6), ("north", "south")))
    dataset = table(
        day=[date(*cell[:3]) for cell in cells],
        site=[cell[3] for cell in cells],
        thing=[f"thing{n // 2}" for n in range(len(cells))],
    )
    assert keep_columns(dataset, []).measure().proposal == ("day:month", "site")


@settings(max_examples=30)
@given(st.randoms(use_true_random=False, note_method_calls=False), st.integers(10, 60))
def test_a_proposal_passes_when_it_is_kept(random, rows):
    authors = [f"writer{n // 2}" for n in range(rows)]
    columns = {
        "age": [random.randint(18, 70) for _ in authors],
        "day": [date.fromordinal(random.randint(738_000, 738_700)) for _ in authors],
    }
    proposal = keep_columns(table(authors, **columns), []).measure().proposal
    if proposal:
        fewer = {name: columns[name] for name in map(column_name, proposal)}
        assert keep_columns(table(authors, **fewer), proposal).measure().passes
