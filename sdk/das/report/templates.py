"""Fills the pages' templates. Every value is escaped."""

import jinja2


def fill_template(name: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("das.report", "."), autoescape=True
    )
    return environment.get_template(name).render(**values)
