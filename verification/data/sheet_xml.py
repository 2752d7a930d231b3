"""What an .xlsx sheet says and the workbook library does not report: hidden cells, comments and stale formulas."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

_IS_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)["']""")
_WRITTEN_PERCENT_SIGN = re.compile(rb"formatCode=[^>]*(?:&quot; ?%|\\%)")
_HAS_FORMULA = re.compile(rb"[<:]f[\s>]")


@dataclass
class SheetDetails:
    """Rows and columns count from 1."""

    hidden_rows: list[int] = field(default_factory=list)
    """With those that are struck through."""
    comments: dict[str, str] = field(default_factory=dict)
    hidden_columns: list[range] = field(default_factory=list)
    rows_without_values: list[int] = field(default_factory=list)
    """Those with a formula whose value was not saved."""
    writes_percent_sign: bool = False
    """Whether a format of the workbook shows 0.42 as 0.42%, and not as 42%."""


def sheet_details(archive: zipfile.ZipFile, sheet: str) -> SheetDetails:
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = next(each for each in workbook.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    part = next(path for each, path in _links(archive, "xl/workbook.xml") if each.get("Id") == link)
    details, text = SheetDetails(), archive.read(part)
    styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    details.writes_percent_sign = bool(_WRITTEN_PERCENT_SIGN.search(styles))
    for path in (path for each, path in _links(archive, part) if each.get("Type", "").endswith("/comments")):
        comments = ElementTree.fromstring(archive.read(path)).iterfind(".//{*}comment")
        details.comments = {each.get("ref", ""): "".join(each.itertext()) for each in comments}
    struck = _struck_styles(styles) if b"strike" in styles else set()
    # Parsing a sheet is slow, and few large ones have any of these.
    if not (struck or _IS_HIDDEN.search(text) or _HAS_FORMULA.search(text)):
        return details
    # XlsxWriter saves 0 for every formula, and asks the spreadsheet to work them out.
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))
    stand_ins, number = ("", "0") if is_stale else ("",), 0
    with archive.open(part) as stream:
        for _, element in ElementTree.iterparse(stream):
            tag, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
            if tag == "row":
                number = int(element.get("r", number + 1))
                details.hidden_rows += [number] * (is_hidden or any(cell.get("s") in struck for cell in element))
                # A formula's value may be the empty text.
                formulas = (cell for cell in element if cell.find("{*}f") is not None and cell.get("t") != "str")
                if any(cell.findtext("{*}v", "") in stand_ins for cell in formulas):
                    details.rows_without_values.append(number)
                element.clear()
            elif tag == "col" and is_hidden:
                details.hidden_columns.append(range(int(element.attrib["min"]), int(element.attrib["max"]) + 1))
    return details


def _links(archive: zipfile.ZipFile, part: str) -> list[tuple[ElementTree.Element, str]]:
    """Each relationship of this part, with the path of its target."""
    folder, name = posixpath.split(part)
    path = f"{folder}/_rels/{name}.rels"
    links = ElementTree.fromstring(archive.read(path)) if path in archive.namelist() else ()
    return [(each, posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/")) for each in links]


def _struck_styles(styles: bytes) -> set[str]:
    root = ElementTree.fromstring(styles)
    strikes = [font.find("{*}strike") for font in root.iterfind("{*}fonts/*")]
    fonts = {str(at) for at, each in enumerate(strikes) if each is not None and each.get("val") not in ("0", "false")}
    return {str(at) for at, style in enumerate(root.iterfind("{*}cellXfs/*")) if style.get("fontId") in fonts}
