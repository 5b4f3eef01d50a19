"""Fills the pages' templates. Every value is escaped."""

import re

import jinja2

# A command or an option in a sentence.
_CODE = re.compile(r"(`[^`]+`|--[a-z][a-z-]*)")


def fill_template(name: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("das.report", "."), autoescape=True
    )
    environment.filters["split_at_code"] = _CODE.split
    return environment.get_template(name).render(**values)
