"""How values and codes are written for a reader."""

import math
import re

import numpy as np
from markupsafe import Markup, escape

from enerprop.properties import catalogue
from enerprop.properties.catalogue import Property

VERDICT_NAMES = {
    "high": "High",
    "possible": "Possible",
    "not_assessed": "Not assessed",
    "no_alert": "No alert",
}
VERDICT_MEANINGS = {
    "high": "Treat as potentially explosive",
    "possible": "A reactive group or an exotherm calls for a test",
    "not_assessed": "The screens cannot say; this is no sign of safety",
    "no_alert": "Nothing found; this is not a finding of safety",
}
STATE_NAMES = {"solid": "solid", "not_solid": "liquid or gas", "uncertain": "uncertain"}
SUMMARY_HEADS = {
    catalogue.DECOMPOSITION: "Decomp.",
    catalogue.H50: "h50",
    catalogue.MELTING: "Melting",
    catalogue.DENSITY: "Crystal density",
}
# The label and unit of each optional input.
MEASUREMENTS = {
    "dsc_onset_c": ("DSC onset, extrapolated", "°C"),
    "dsc_initiation_c": ("DSC initiation", "°C"),
    "dsc_energy_j_g": ("DSC energy", "J/g"),
    "scale_g": ("Scale", "g"),
    "given_crystal_density_g_cm3": ("Crystal density", "g/cm³"),
    "given_loading_density_g_cm3": ("Loading or liquid density", "g/cm³"),
    "given_hf_solid_kj_mol": ("Formation enthalpy, solid", "kJ/mol"),
}


def number(value: float, wanted: Property | None = None) -> str:
    """With a true minus sign, and the property's trailing zeros. Nothing for NaN."""
    if math.isnan(value):
        return ""
    if wanted is None or not wanted.model:  # a user's model rounds each row to suit its interval
        return f"{value:.10g}".replace("-", "−")
    decimals = min(wanted.decimals, wanted.significant - len(f"{int(abs(value))}"))
    return f"{value:.{max(decimals, 0)}f}".replace("-", "−")


def rounded(value: float, wanted: Property) -> str:
    """A raw measurement, rounded as `predict` rounds it."""
    return number(float(wanted.rounded(np.array(value))), wanted)


def chemical(text: str) -> Markup:
    """Formulas with their counts as subscripts, and a net charge as a superscript."""
    # No escape has a digit after a letter, so the tags cannot land inside one.
    marked = re.sub(r"(?<=[A-Za-z)])(\d+)", r"<sub>\1</sub>", str(escape(text)))
    return Markup(re.sub(r"(?<=\S)([+-])(\d*)$", r"<sup>\2\1</sup>", marked).replace("-</sup>", "−</sup>"))


def css_text(text: str) -> str:
    """For the inside of a CSS string, where HTML's escapes mean nothing."""
    return re.sub(r"[^A-Za-z0-9 ]", lambda found: f"\\{ord(found[0]):06x} ", text)


def reasons(text: str) -> list[str]:
    """The sentences of `hazard_reasons`, without the next test that ends it."""
    return re.split(r"(?<=\.) (?=[A-Z])", text.partition(" Next: ")[0])


def sentence(text: str) -> str:
    """With a capital."""
    return text[:1].upper() + text[1:]
