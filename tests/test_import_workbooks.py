import zipfile

import pytest

from helpers import answer

ODDS = {"calm": "1/4", "gale": "3/4"}
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(name, parts):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, text in parts.items():
            archive.writestr(part, text)
    return name


def xlsx(rows, texts=("d4", "Wind", "Calm", "2-4", "Gale"), before=""):
    def links(kind, target):
        link = f'<Relationship Id="r1" Type="{LINKS}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{link}</Relationships>'

    return zipped(
        "a.xlsx",
        {
            "_rels/.rels": links("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{LINKS}"><sheets><sheet name="At sea" sheetId="1" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": links("worksheet", "worksheets/sheet1.xml"),
            "xl/styles.xml": f'<styleSheet {MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
            "xl/sharedStrings.xml": f"<sst {MAIN}>{''.join(f'<si><t>{text}</t></si>' for text in texts)}</sst>",
            "xl/worksheets/sheet1.xml": f"{before}<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>",
        },
    )


def shared(cell, place):
    return f'<c r="{cell}" t="s"><v>{place}</v></c>'


ROWS = f"""<row r="2">{shared("B2", 0)}{shared("C2", 1)}</row>
<row r="3"><c r="B3"><v>1</v></c>{shared("C3", 2)}</row><row r="4">{shared("B4", 3)}{shared("C4", 4)}</row>"""


def ods(more=""):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    blanks = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = "".join(
        f"<table:table-row>{cell(roll)}{cell(text)}{blanks}</table:table-row>"
        for roll, text in (("d4", "Wind"), ("1", "Calm"), ("2-4", "Gale"))
    )
    rest = f'<table:table-row table:number-rows-repeated="1048000">{blanks}</table:table-row>'
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
    )
    sheet = f'<table:table table:name="At sea">{rows}{more}{rest}</table:table>'
    return zipped(
        "a.ods",
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body></office:document-content>",
        },
    )


def odd_cell(rows=1, columns=1, text="x"):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


@pytest.mark.parametrize("workbook", [lambda: xlsx(ROWS), ods], ids=["xlsx", "ods"])
def test_a_sheet_becomes_a_table(workbook):
    assert answer(f"import {workbook()} -o out")["tables"] == ["at_sea"]
    assert answer("odds at_sea --rules out")["odds"] == ODDS


def test_a_range_that_became_a_date():
    file = xlsx(ROWS.replace(shared("B4", 3), '<c r="B4" s="1"><v>45326</v></c>'))
    [found] = answer(f"import {file} -o out", 1)["problems"]
    assert (found["code"], found["file"], found["line"]) == ("spreadsheet-date", "a.xlsx [At sea]", 4)


@pytest.mark.parametrize(
    ("workbook", "code"),
    [
        (lambda: xlsx(f'{ROWS}<row r="1048576">{shared("XFD1048576", 0)}</row>'), "limit"),
        (lambda: xlsx(ROWS + " " * 17_000_000), "limit"),
        (lambda: xlsx("".join(f"<row>{shared(f'A{n}', 0)}</row>" for n in range(1, 200)), ["x" * 100_000]), "limit"),
        (lambda: xlsx(ROWS, before='<!DOCTYPE a [<!ENTITY b "c">]>'), "unreadable"),
        (lambda: xlsx("<row>"), "unreadable"),
        (lambda: zipped("a.xlsx", {"a.txt": "no workbook"}), "unreadable"),
        (lambda: ods(odd_cell(rows=1_000_000, columns=16_000)), "limit"),
        (lambda: ods(odd_cell(rows=400, columns=100, text="x" * 1_000)), "limit"),
        (lambda: ods(odd_cell(text='<text:s text:c="2000000000"/>')), "limit"),
    ],
    ids=["far cell", "unpacked", "shared text", "entities", "broken", "empty", "repeats", "repeated text", "spaces"],
)
def test_a_hostile_workbook_is_refused_unopened(workbook, code):
    assert [each["code"] for each in answer(f"import {workbook()} -o out", 1)["problems"]] == [code]
