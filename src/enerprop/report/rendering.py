"""The templates, with the names that they may use. Everything put into them is escaped."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib import metadata, resources
from typing import Any

import jinja2
from markupsafe import Markup

from enerprop.datasets.sources import source_files
from enerprop.hazard import VERDICTS
from enerprop.properties import catalogue
from enerprop.properties.models import model_versions
from enerprop.report import plots, results, sheet, wording

# Further templates that build on these are found by the name of their package: "web/home.html".
_PACKAGES = ("report", "web")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def versions() -> dict[str, str]:
    """Of all that decides a result: the software, then checksums of the hazard rules and of each model."""
    rules = resources.files("enerprop.molecules").joinpath("groups.toml").read_bytes()
    software = {name: metadata.version(name) for name in ("enerprop", "rdkit", "chemicals")}
    return software | {"hazard rules": sha256(rules).hexdigest()[:10]} | model_versions()


def _credits(compounds: Iterable[results.Compound], sheets: Iterable[sheet.Sheet]) -> dict[str, str]:
    """Of the fetched sources behind the compounds' measured values and the sheets' analogues."""
    cited = {source for compound in compounds for source in compound.sources.values()}
    cited |= {one.measurement.source for each in sheets for near in each.analogues.values() for one in near}
    return {file.source: file.credit for file in source_files() if file.source in cited}


def _has_fetched_data() -> bool:
    return any(file.path.is_file() for file in source_files())


def _asset(package: str, name: str) -> Markup:
    return Markup(resources.files(f"enerprop.{package}").joinpath("templates", name).read_text("utf-8"))


@cache
def content_policy(is_served: bool) -> str:
    """Lets no script run but our own, and nothing load from another host."""
    scripts = [_asset(package, "script.js") for package in _PACKAGES]
    hashes = " ".join(f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" for text in scripts)
    origin = "'self'" if is_served else "'none'"
    return (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src {hashes}; base-uri 'none'; "
        f"img-src data:{f' {origin}' if is_served else ''}; connect-src {origin}; form-action {origin}"
    )


@cache
def _environment() -> jinja2.Environment:
    loaders = {name: jinja2.PackageLoader(f"enerprop.{name}") for name in _PACKAGES}
    environment = jinja2.Environment(
        loader=jinja2.PrefixLoader(loaders),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals |= {
        "asset": cache(_asset),
        "catalogue": catalogue,
        "content_policy": content_policy,
        "credits": _credits,
        "has_fetched_data": _has_fetched_data,
        "plots": plots,
        "reading_of": sheet.Reading.of,
        "shared_axis": sheet.shared_axis,
        "VERDICTS": VERDICTS,
        "verdict_counts": results.verdict_counts,
        "worst_first": results.worst_first,
        "versions": versions,
        "wording": wording,
    }
    environment.filters |= {
        "chemical": wording.chemical,
        "css_text": wording.css_text,
        "count": "{:,}".format,
        "number": wording.number,
        "rounded": wording.rounded,
        "sentence": wording.sentence,
    }
    return environment
