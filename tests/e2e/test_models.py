"""Models on a running server: their types, their mistakes, and replacing them."""

import json
from decimal import Decimal

import pytest

from support import edit, put, rows_by_id

# As JSON text, so that no digit passes through a Python float.
SCALARS = {
    "text": ['""', '"plain"', r'"a \"quote\", a\ttab,\na line, \\ and \u0000"', '"Ærø 水 🌊"',
             '"=1+1"', json.dumps("long " * 20_000)],
    "number": ["0", "0.1", "-19.99", "5e-324", "1.7976931348623157e308", "0.30000000000000004"],
    "integer": ["0", "9007199254740993", "9223372036854775807", "-9223372036854775808"],
    "decimal": ["0", "19.99", "-0.000000000001", "99999999999999999999999999.999999999999"],
    "boolean": ["true", "false"],
    "date": ['"2024-02-29"', '"1969-12-31"', '"0001-01-01"', '"9999-12-31"'],
    "datetime": ['"2031-07-04T23:59:59Z"', '"1955-11-05T06:15:00.123456Z"'],
    "choice": ['"low"', '"very high"'],
    "json": ['{"a": [1, null, {"b": "c"}], "exact": 0.1000000000000000000001}', "[]", '"text"',
             "7"],
}


def one_field(kind):
    options = ', options = ["low", "very high"]' if kind == "choice" else ""
    return f"""
        [types.cell.fields]
        entered = {{ type = "{kind}"{options} }}
        [types.cell.formulas]
        derived = "entered"
    """


def enter(server, node, literal):
    action = json.dumps(put(node, "cell", entered="LITERAL")).replace('"LITERAL"', literal)
    return server.request("POST", "/v1/spaces/main/actions", f'{{"actions": [{action}]}}')


@pytest.mark.parametrize("kind", SCALARS)
def test_every_scalar_comes_back_exactly(serve, kind):
    server = serve(one_field(kind))
    literals = {f"c{i}": literal for i, literal in enumerate([*SCALARS[kind], "null"])}
    for node, literal in literals.items():
        enter(server, node, literal).ok()

    def check():
        exported = rows_by_id(server.cli("export", "--type", "cell", "--format", "jsonl").stdout,
                              parse_float=Decimal)
        for node, literal in literals.items():
            value = json.loads(literal, parse_float=Decimal)
            fields = server.get_node(node).json(parse_float=Decimal)["fields"]
            assert fields == {"entered": value, "derived": value}
            assert exported[node] == {"id": node, **fields}

    check()
    server.restart()
    check()


@pytest.mark.parametrize("kind, literal, stored", [
    ("decimal", "0.0000000000025", Decimal("0.000000000002")),
    ("decimal", "0.0000000000035", Decimal("0.000000000004")),
    ("datetime", '"2030-01-01T01:30:00+02:00"', "2029-12-31T23:30:00Z"),
])
def test_a_value_is_stored_in_its_plain_form(serve, kind, literal, stored):
    server = serve(one_field(kind))
    enter(server, "c", literal).ok()
    assert server.get_node("c").json(parse_float=Decimal)["fields"]["entered"] == stored


@pytest.mark.parametrize("kind, literal", [
    ("number", "1e999"),
    ("integer", "9223372036854775808"),
    ("decimal", "100000000000000000000000000"),
    ("boolean", '"perhaps"'),
    ("date", '"2023-02-29"'),
    ("datetime", '"2030-01-01T25:00:00Z"'),
    ("choice", '"medium"'),
    ("text", "[1]"),
])
def test_a_value_outside_its_type_is_refused(serve, kind, literal):
    server = serve(one_field(kind))
    assert "entered" in enter(server, "c", literal).problem(422)
    server.get_node("c").problem(404)


ORDERS = """\
[types.order.fields]
price = "decimal"
units = { type = "integer", default = 1 }
note  = "text"
speed = { type = "choice", options = ["post", "courier"] }

[types.order.links]
part_of = { to = "order", reverse = "parts" }

[types.order.formulas]
value = "coalesce(price * units, 0) + sum(parts.value)"
"""


def changed(old, new):
    assert ORDERS.count(old) == 1
    return ORDERS.replace(old, new)


@pytest.fixture
def server(serve):
    server = serve(ORDERS)
    server.apply(put("basket", "order", note="gift", speed="courier"),
                 put("tea", "order", {"part_of": "basket"}, price=2.5, units=4))
    return server


def test_a_new_formula_is_computed_before_the_reply_and_goes_on_working(server):
    model = changed("price * units", "price * units * 2") + 'lines = "count(parts)"\n'
    server.put_model(model).ok()
    assert server.column("value") == {"basket": 20, "tea": 20}
    assert server.column("lines") == {"basket": 1, "tea": 0}

    server.restart()
    assert server.get("/v1/model").text == model
    server.apply(edit("tea", units=1))
    assert server.column("value") == {"basket": 5, "tea": 5}


def test_data_follows_names_when_a_model_is_reordered_and_extended(server):
    before = {name: node["fields"] for name, node in server.nodes().items()}
    model = '[types.buyer.fields]\nname = "text"\n' + changed(
        'price = "decimal"\n', 'rush = { type = "boolean", default = false }\n'
    ).replace('["post", "courier"] }', '["van", "courier", "post"] }\nprice = "decimal"')

    server.put_model(model).ok()
    server.restart()

    assert {name: server.fields(name) for name in before} == {
        name: {**fields, "rush": False} for name, fields in before.items()}


@pytest.mark.parametrize("model, lost, basket", [
    (changed('note  = "text"\n', ""), "note", {"speed": "courier", "value": 10}),
    (changed('note  = "text"', 'note = "date"'), "note",
     {"note": None, "speed": "courier", "value": 10}),
    (changed(', "courier"', ""), "speed", {"note": "gift", "speed": None, "value": 10}),
    (changed("part_of =", "within ="), "part_of", {"note": "gift", "speed": "courier", "value": 0}),
], ids=["field dropped", "type changed", "option dropped", "link renamed"])
def test_a_model_that_would_lose_data_must_be_forced(server, model, lost, basket):
    before = server.nodes()
    assert lost in server.put_model(model).problem(409)
    assert (server.get("/v1/model").text, server.nodes()) == (ORDERS, before)

    server.put_model(model, force=True).ok()
    server.restart()
    assert server.fields("basket") == {"price": None, "units": 1, **basket}


def test_dropped_data_does_not_come_back_with_its_field(server):
    server.put_model(changed('note  = "text"\n', ""), force=True).ok()
    server.put_model(ORDERS).ok()
    server.restart()
    assert server.fields("basket")["note"] is None


def test_a_type_with_nodes_cannot_be_dropped_unless_forced(server):
    model = '[types.buyer.fields]\nname = "text"\n'
    assert "order" in server.put_model(model).problem(409)
    server.put_model(model, force=True).ok()
    server.get_node("tea").problem(404)


@pytest.mark.parametrize("right, wrong, mistake", [
    ("price * units", "price * untis", ("untis", "units")),
    ("parts.value", "prats.value", ("prats", "parts")),
    ("parts.value", "parts.valeu", ("valeu", "value")),
    ("coalesce(", "coalese(", ("coalese", "coalesce")),
    ('"decimal"', '"decimel"', ('"decimel"', "decimal")),
    ('to = "order"', 'to = "ordre"', ('"ordre"', "order")),
    ("default = 1", "defualt = 1", ("defualt", "default")),
])
def test_a_misspelling_is_placed_and_the_near_name_offered(server, right, wrong, mistake):
    word, near = mistake
    model = changed(right, wrong)
    lines_before = model[:model.index(word)].split("\n")
    place = f"line {len(lines_before)}, column {len(lines_before[-1]) + 1}:"

    detail = server.put_model(model).problem(422)

    assert place in detail
    assert near in detail.partition("did you mean")[2]
    assert server.get("/v1/model").text == ORDERS


def test_other_mistakes_name_their_line(server):
    assert "line 11," in server.put_model(changed("* units", "* note")).problem(422)
    assert "line 4," in server.put_model(changed('"text"', '"text')).problem(400)
