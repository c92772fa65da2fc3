"""Prices each part from a price list and its supplier's discount: pricing.py PRICE_LIST [URL]"""

import csv
import sys
from decimal import Decimal

import freshet


def price(operation: freshet.Operation) -> dict[str, Decimal]:
    part, quantity = operation.node.id, operation.node.fields["quantity"]
    with open(sys.argv[1], newline="") as price_list:
        offers = [Decimal(row["price"]) for row in csv.DictReader(price_list)
                  if row["part"] == part and int(row["from_quantity"]) <= quantity]
    if not offers:
        raise LookupError(f"the price list has no {part}")
    discount = sum(each.fields["discount"] for each in operation.neighbours["supplier"])
    return {"price": round(min(offers) * (1 - discount), 4)}


freshet.Agent(freshet.Client(*sys.argv[2:]), "pricing", price).run_until_signal()
