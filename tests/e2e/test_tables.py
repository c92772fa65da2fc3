"""Tables through eval, import and export."""

import csv
import io
import json
from decimal import Decimal

import pytest

from support import freshet, put, rows_by_id

SHOP = """
[types.part.fields]
label    = "text"
price    = { type = "decimal", default = 0 }
stock    = "integer"
due_date = "date"
checked  = "datetime"
spare    = "boolean"
grade    = { type = "choice", options = ["new", "used"] }
notes    = "json"

[types.part.links]
maker = { to = "firm", reverse = "makes" }

[types.part.links.parts]
to      = "part"
many    = true
reverse = "used_in"
fields  = { quantity = { type = "integer", default = 1 } }

[types.part.formulas]
cost = "price + sum(parts.cost * parts.quantity)"

[types.firm.fields]
city = "text"

[types.firm.formulas]
range = "count(makes)"
"""

CLEAN = """id,label,price,due_date,parts
bike,Vélo,1200.5,2026-01-31,wheel|bell
wheel,"Rim, spokes",80,2026-02-03,
bell,,4.25,,
"""

GERMAN = """Teileliste;;;;

ID;Label;Price;Due Date;Parts
bike;Vélo;1.200,50 €;31.01.2026;wheel | bell
;;;;
wheel;Rim, spokes;80,00 €;03.02.2026;
bell;;4,25 €;;
Summe;;1.284,75 €;;
"""


@pytest.fixture
def write(tmp_path):
    def to_file(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return to_file


@pytest.fixture
def evaluate(write):
    return lambda *words, **options: freshet(
        "eval", "--model", write("shop.toml", SHOP), "--format", "jsonl", *words, **options)


def exported(server, table="part", *flags):
    return server.cli("export", "--type", table, "--format", "jsonl", *flags).stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-8-sig"])
def test_a_spreadsheets_file_gives_the_clean_files_result(write, evaluate, encoding):
    clean = evaluate(f"part={write('clean.csv', CLEAN)}")
    assert (rows_by_id(clean.stdout)["bike"]["cost"], clean.stderr) == (1284.75, "")
    saved = evaluate("part=" + str(write("saved.csv", GERMAN.replace("\n", "\r\n"), encoding)))
    assert saved.stdout == clean.stdout
    assert "line 8: skipped as a footer: 'Summe'" in saved.stderr


def test_doubt_names_the_flag_that_settles_it(write, evaluate):
    table = "part=" + str(write("doubt.csv", "id;price;due_date\na;1.250;01/02/2026\n"))
    refused = evaluate(table, check=False)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "--decimal" in refused.stderr
    assert "--date-format" in refused.stderr
    row = json.loads(evaluate(table, "--decimal", "comma", "--date-format", "mdy").stdout)
    assert (row["price"], row["due_date"]) == (1250, "2026-01-02")


def test_footer_rows_settles_a_total_that_is_no_sum(write, evaluate):
    table = "part=" + str(write("last.csv", "id,price\nparts,10\nlabour,20\nTotal,5\n"))
    assert "line 4: 'Total' is ambiguous" in evaluate(table, check=False).stderr
    assert "Total" in rows_by_id(evaluate(table, "--footer-rows", "0").stdout)
    assert set(rows_by_id(evaluate(table, "--footer-rows", "1").stdout)) == {"parts", "labour"}


def test_eval_joins_files_in_any_order(write, evaluate):
    tables = ["part.parts=" + str(write("bom.csv", "from,to,quantity\nbike,wheel,2\n")),
              "part=" + str(write("parts.csv", "id,price,maker\nbike,1,acme\nwheel,0.1,acme\n")),
              "firm=" + str(write("firms.jsonl", '{"id": "acme"}\n'))]
    assert rows_by_id(evaluate(*tables).stdout)["bike"]["cost"] == 1.2
    assert rows_by_id(evaluate(*tables, "--show", "firm").stdout)["acme"]["range"] == 2
    assert json.loads(evaluate(*tables, "--show", "part.parts").stdout) == {
        "from": "bike", "to": "wheel", "quantity": 2}


def test_eval_names_a_cycle_that_does_not_converge(evaluate):
    result = evaluate("part=-", input="id,price,parts\na,1,b\nb,1,a\nc,1,a\n", check=False)
    assert result.returncode == 1
    assert "does not converge: a.cost, b.cost\n" in result.stderr


def test_eval_warns_of_fields_in_error(write):
    model = write("m.toml", '[types.n.fields]\nx = "number"\n[types.n.formulas]\ny = "1 / x"\n')
    result = freshet("eval", "--model", model, "n=-", input="id,x\na,0\nb,4\n")
    assert result.stdout == "id,x,y\na,0,\nb,4,0.25\n"
    assert "'y' is in error" in result.stderr
    assert "division by zero" in result.stderr


def test_one_bad_row_keeps_the_whole_file_out(serve, write):
    server = serve(SHOP)
    server.apply(put("acme", "firm"))
    rows = "".join(f"p{i},1,\n" for i in range(30_000))
    table = write("bad.csv", f"id,stock,maker\n{rows}x,many,\nacme,1,\ny,1,nobody\n")
    result = server.cli("import", table, "--type", "part", check=False)
    assert result.returncode == 1
    assert "bad.csv: line 30002, column 'stock'" in result.stderr
    assert "line 30003, column 'id': 'acme' has the type firm" in result.stderr
    assert "line 30004, column 'maker'" in result.stderr
    assert list(server.nodes()) == ["acme"]


def test_links_point_forward_across_batches(serve):
    server = serve(SHOP)
    rows = "".join(f"p{i},1,p{i + 1}\n" for i in range(30_000))
    result = server.cli("import", "-", "--type", "part", input=f"id,price,parts\n{rows}p30000,1,\n")
    assert (result.stdout, result.stderr) == ("imported 30,001 rows of part\n", "")
    assert server.fields("p0")["cost"] == 30_001
    assert len(rows_by_id(exported(server))) == 30_001


def test_importing_again_updates_and_blanks_reset(serve):
    server = serve(SHOP)
    server.cli("import", "-", "--type", "part", input=CLEAN)
    server.cli("import", "-", "--type", "part", input="id,price,parts\nbike,,bell\n")
    fields = server.fields("bike")
    assert (fields["label"], fields["price"], fields["cost"]) == ("Vélo", 0, 4.25)
    server.cli("import", "-", "--type", "part", input='{"id": "bike", "price": null}')
    assert (server.fields("bike")["price"], server.fields("bike")["label"]) == (None, "Vélo")


def test_missing_targets_are_made_only_when_asked(serve):
    server = serve(SHOP)
    words = ("import", "-", "--type", "part", "--space", "a/b")
    assert "--create-missing" in server.cli(*words, input="id,maker\na,x\n", check=False).stderr
    server.cli(*words, "--create-missing", input="id,maker\na,x\n")
    assert server.fields("x", space="a/b")["range"] == 1


def test_an_import_that_ends_in_a_loop_names_it(serve):
    server = serve(SHOP)
    result = server.cli("import", "-", "--type", "part", input="id,price,parts\na,1,b\nb,1,a\n",
                        check=False)
    assert result.returncode == 1
    assert "a.cost" in result.stderr
    assert "every row is stored" in result.stderr


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_export_then_import_gives_the_same_data(serve, tmp_path, form):
    first, second = serve(SHOP), serve(SHOP)
    odd = ["a|b", " padded ", '"quoted"', "=cmd", "line\nbreak", "total", "# d", "zz top"]
    many = [f"n{i}" for i in range(2500)]
    parts = [{"to": id_, "fields": {"quantity": 3}} for id_ in odd + many]
    first.apply(
        *(put(id_, "part", label=id_) for id_ in odd + many),
        put("kit", "part", {"parts": parts},
            label="", stock=-2**63, due_date="0001-01-01", checked="2026-01-31T09:30:00.25Z",
            spare=False, grade="used", notes={"a": [1, None, "x,y"]}))
    exact = "12345678901234567890.123456789012"
    first.cli("set", "kit", f"price={exact}")

    for table in ("part", "part.parts"):
        saved = tmp_path / table
        saved.write_bytes(first.cli("export", "--type", table, "--format", form, text=False).stdout)
        assert second.cli("import", saved, "--type", table).stderr == ""
    assert exported(second) == exported(first)
    assert exported(second, "part.parts") == exported(first, "part.parts")
    kit = rows_by_id(exported(second), parse_float=Decimal)["kit"]
    assert (kit["price"], kit["label"]) == (Decimal(exact), "")
    assert sorted(kit["parts"]) == sorted(odd + many)


def test_exported_text_is_no_formula_and_where_filters(serve):
    server = serve(SHOP)
    server.apply(put("@a", "part", label="=1+1", stock=-5), put("b", "part", stock=1))
    text = server.cli("export", "--type", "part", "--where", "stock + 1 < 0").stdout
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["id"], row["label"], row["stock"]) == ("'@a", "'=1+1", "-5")
