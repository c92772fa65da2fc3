"""Turns a Debian package index into a table for model.toml.

    apt-cache dumpavail | python3 make_table.py > packages.csv
"""

import csv
import re
import sys
from collections.abc import Iterable, Iterator

Stanza = dict[str, str]

# Stops before a version or an architecture, as in "python3:any (>= 3.11)".
PACKAGE_NAME = re.compile(r"[^\s:(]+")


def stanzas(lines: Iterable[str]) -> Iterator[Stanza]:
    stanza: Stanza = {}
    key = ""
    for line in lines:
        if not line.strip():
            if stanza:
                yield stanza
            stanza = {}
        elif line[0] in " \t":
            stanza[key] = stanza.get(key, "") + " " + line.strip()
        else:
            key, _, value = line.partition(":")
            stanza[key] = value.strip()
    if stanza:
        yield stanza


def names(text: str, separator: str) -> list[str]:
    return [name[0] for part in text.split(separator) if (name := PACKAGE_NAME.search(part))]


def real_packages(packages: dict[str, Stanza]) -> dict[str, str]:
    """For each name that can be depended on, the real package that stands for it."""
    real = {name: name for name in packages}
    for name in sorted(packages):
        for virtual in names(packages[name].get("Provides", ""), ","):
            real.setdefault(virtual, name)
    return real


def dependencies(stanza: Stanza, real: dict[str, str]) -> list[str]:
    found: set[str] = set()
    for field in ("Pre-Depends", "Depends"):
        for requirement in stanza.get(field, "").split(","):
            alternatives = [real[name] for name in names(requirement, "|") if name in real]
            found.update(alternatives[:1])
    return sorted(found - {stanza["Package"]})


def main() -> None:
    packages: dict[str, Stanza] = {}
    for stanza in stanzas(line.decode(errors="replace") for line in sys.stdin.buffer):
        if "Package" in stanza:
            packages.setdefault(stanza["Package"], stanza)
    if not packages:
        sys.exit("The input lists no package. Run `apt-get update`, then `apt-cache dumpavail`.")

    real = real_packages(packages)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["id", "section", "depends"])
    for name, stanza in sorted(packages.items()):
        table.writerow([name, stanza.get("Section", ""), "|".join(dependencies(stanza, real))])


if __name__ == "__main__":
    main()
