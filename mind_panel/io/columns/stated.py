"""What a file says of its own positions: their build, and the number from which they count."""

import re

lazy import yaml

from mind_panel.io.columns import formats
from mind_panel.io.columns.roles import Roles
from mind_panel.io.errors import damaged
from mind_panel.io.table import limits, sources
from mind_panel.io.table.scan import Scan
from mind_panel.model import Source

_COORDINATES = {"0-based": "0", "1-based": "1"}


def in_metadata(source: Source) -> dict[str, str]:
    """Return the reader's options that follow from a GWAS-SSF metadata file, if there is one."""
    file = sources.metadata_of(source)
    if file is None:
        return {}
    limits.enforce(file.name, file.length, limits.MAX_LINE, "bytes of metadata")
    with sources.readable(file.name), file.open() as stream:
        try:
            about = yaml.load(stream, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise damaged(file.name, error) from None
    pairs = about.items() if isinstance(about, dict) else ()
    said = {formats.key(name): value for name, value in pairs if isinstance(value, str)}
    options = {
        "build": formats.stated_build(said.get("genomeassembly", "")),
        "coordinates": _COORDINATES.get(said.get("coordinatesystem", "")),
    }
    return {option: value for option, value in options.items() if value}


def build(scan: Scan, roles: Roles) -> str | None:
    """Return the build that a table shows, by the clue that lies nearest to its positions."""

    def first_cell(role: str) -> str:
        return next(iter(scan.firsts(roles.columns[role])), "") if role in roles.columns else ""

    clues = (
        roles.columns.get("pos") or roles.columns.get("start"),
        first_cell("chr"),
        first_cell("id") if _ids_place(scan, roles) else None,
        " ".join(re.findall(r"##contig=<ID=(?:chr)?1,.*", scan.preamble)),
        roles.format.build,
        scan.preamble,
        scan.name,
    )
    return next(filter(None, (formats.stated_build(clue or "") for clue in clues)), None)


def _ids_place(scan: Scan, roles: Roles) -> bool:
    """Whether the ids hold the table's positions. A table that was lifted may keep its old ids."""
    ids = scan.firsts(roles.columns["id"]) if "id" in roles.columns else []
    place = re.match(formats.POSITION_ID, ids[0]) if ids else None
    if place is None or "pos" not in roles.columns:
        return place is not None
    return place["pos"] in scan.firsts(roles.columns["pos"])
