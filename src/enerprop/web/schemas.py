"""What the JSON API takes and gives."""

import math
from dataclasses import replace
from typing import Annotated, Any

from fastapi import UploadFile
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from enerprop.api.given import LIMITS
from enerprop.hazard.findings import Verdict
from enerprop.report.inventory import Choices
from enerprop.tables.numbers import parse_numbers
from enerprop.web import limits
from enerprop.web.jobs import State


def _as_typed(cell: Any) -> float | None:
    """A form's field is read as a table's cell is, so it may be blank or have a decimal comma."""
    (value,), problems = parse_numbers([cell if cell is None else str(cell)])
    if problems:
        raise ValueError(problems[0])
    return None if math.isnan(value) else float(value)


Number = Annotated[float | None, BeforeValidator(_as_typed)]
# JSON can hold half a surrogate pair, which could not be sent back.
Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]


class Options(BaseModel):
    """A misspelt field is refused: a DSC value that was ignored could leave the verdict too low."""

    model_config = ConfigDict(extra="forbid")

    dsc_onset_c: Number = Field(None, description="Extrapolated onset of the DSC exotherm.")
    dsc_initiation_c: Number = Field(None, description="First departure from the DSC baseline.")
    dsc_energy_j_g: Number = Field(None, description="Energy of the DSC exotherm.")
    scale_g: Number = Field(None, description="The amount to be handled.")
    given_crystal_density_g_cm3: Number = Field(None, description="Measured crystal density.")
    given_loading_density_g_cm3: Number = Field(None, description="Loading density, or that of a liquid.")
    given_hf_solid_kj_mol: Number = Field(None, description="Measured formation enthalpy of the solid.")
    loading_fraction: Number = Field(None, description="Of the crystal density; 1 if not given.")

    def measurements(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in LIMITS}

    def applied_to(self, choices: Choices) -> Choices:
        """The level and the model are the server's, since a request must never name a file."""
        return (
            choices
            if self.loading_fraction is None
            else replace(choices, loading_fraction=self.loading_fraction)
        )


class PredictRequest(Options):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"structures": ["nitrobenzene"], "scale_g": 200}]}
    )

    structures: list[Text] = Field(
        min_length=1,
        max_length=limits.ROWS_AT_ONCE,
        description=f"Up to {limits.ROWS_AT_ONCE:,} SMILES, InChI, names, CAS numbers or molfiles.",
    )


class JobRequest(Options):
    text: str = Field("", description="One structure a line, a table with a header, or a molfile.")
    file: list[UploadFile] = Field([], description="A table or structure file, as for `enerprop predict`.")
    column: str = Field("", description="The column that holds the structures, if no header says.")


class ResultRow(BaseModel):
    """The columns of `enerprop predict`. A withheld number is null."""

    model_config = ConfigDict(extra="allow")

    input: str
    status: str = Field(description="`ok`, `partial` (something is withheld) or `error`.")
    message: str = Field(description="Why, and any rewrite of the structure.")
    canonical_smiles: str
    hazard: Verdict
    hazard_reasons: str


class JobStatus(BaseModel):
    """How far a job has come."""

    id: str
    state: State
    rows: int
    done: int = Field(description="Rows assessed so far.")
    error: str = Field(description="Why it failed.")
    notices: list[str] = Field(description="What reading the input skipped, such as a sheet or a column.")


class Refusal(BaseModel):
    """Why a request was refused."""

    detail: str
