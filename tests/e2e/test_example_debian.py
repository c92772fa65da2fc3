"""The Debian example, on this machine's real package index."""

import csv
import io
import subprocess
import sys
from collections import defaultdict, deque

from support import ROOT, edit, rows_by_id

EXAMPLE = ROOT / "examples/debian"

SMALL_INDEX = b"""\
Package: mailer
Section: mail
Pre-Depends: base (>= 1:2.0)
Depends: gone | editor:any (<< 3) | pager,
 transport, mailer, nowhere
Recommends: pager
Description: sends mail
 Depends: pager

Package: zmail
Provides: transport (= 1), editor

Package: amail
Provides: other, transport

Package: base

Package: editor

Package: pager
"""


def make_table(index):
    return subprocess.run([sys.executable, EXAMPLE / "make_table.py"], input=index,
                          stdout=subprocess.PIPE, check=True).stdout.decode()


def dependencies_in(table):
    return {row["id"]: row["depends"].split("|") if row["depends"] else []
            for row in csv.DictReader(io.StringIO(table))}


def test_alternatives_and_virtual_packages_follow_the_stated_rules():
    assert dependencies_in(make_table(SMALL_INDEX)) == {
        "mailer": ["amail", "base", "editor"],
        "amail": [], "base": [], "editor": [], "pager": [], "zmail": []}


def breadth_first(neighbours, starts):
    found = set(starts)
    queue = deque(starts)
    while queue:
        for other in neighbours[queue.popleft()]:
            if other not in found:
                found.add(other)
                queue.append(other)
    return found


def test_what_a_flaw_reaches_matches_a_search(serve, tmp_path):
    table = make_table(subprocess.check_output(["apt-cache", "dumpavail"]))
    (tmp_path / "packages.csv").write_text(table)
    depends = dependencies_in(table)
    needed_by = defaultdict(list)
    for package, needs in depends.items():
        for need in needs:
            needed_by[need].append(package)
    assert len(depends) > 50_000, "the package lists are incomplete: run apt-get update"

    in_a_cycle = next(package for package, needs in depends.items()
                      if package not in breadth_first(depends, ["libc6"])
                      and any(package in depends[need] for need in needs))
    leaf = next(package for package in depends if depends[package] and not needed_by[package])

    server = serve((EXAMPLE / "model.toml").read_text())
    server.cli("import", tmp_path / "packages.csv", "--type", "package")
    assert server.fields("libc6")["dependents"] == len(needed_by["libc6"]) > 15_000

    flawed = set()

    def flip(package):
        flawed.symmetric_difference_update({package})
        server.apply(edit(package, flawed=package in flawed))
        reached = server.cli("export", "--type", "package", "--where", "reached",
                             "--format", "jsonl").stdout
        wrong = rows_by_id(reached).keys() ^ breadth_first(needed_by, flawed)
        assert not wrong, f"after flipping {package}"

    for package in (leaf, leaf, in_a_cycle, in_a_cycle, "zlib1g", "libc6", "zlib1g"):
        flip(package)
    server.restart()
    flip("libc6")
