"""What a server keeps for the operations that build an index and suggest pairs."""

from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt
import pandas as pd

from orthocast.artifacts.archive import Kind
from orthocast.formats.sources import Upload
from orthocast.provenance import Provenance


@dataclass(frozen=True)
class RecordsFile:
    """A file of records as it came, so that its operation can wait its turn, or start again."""

    name: str
    content: npt.NDArray[np.uint8]
    provenance: Provenance = field(default_factory=Provenance)

    def upload(self) -> Upload:
        return Upload(self.name, self.content.tobytes())


@dataclass(frozen=True)
class Suggestions:
    table: pd.DataFrame
    notes: tuple[str, ...]
    provenance: Provenance

    def frame(self) -> pd.DataFrame:
        table = self.table.copy(deep=False)
        table.attrs = {"notes": list(self.notes)}
        return table


RECORDS = Kind("records", RecordsFile)
SUGGESTIONS = Kind("suggestions", Suggestions)
