"""Finds the types that a C++ file defines for other files to see."""

import re
from collections.abc import Iterator

NOT_CODE = re.compile(r"""
    //[^\n]* | /\*.*?\*/
  | ^[ ]*\#(?:\\\n|[^\n])*                       # a directive, with its continued lines
  | R"(?P<fence>\w*)\(.*?\)(?P=fence)"
  | "(?:\\.|[^"\\\n])*"
  | (?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])+'          # a character, but not the marks in 1'000'000
  | \[\[.*?\]\] | \balignas\([^)]*\)
""", re.VERBOSE | re.DOTALL | re.MULTILINE)

# Neither a forward declaration nor a template's specialisation matches.
LANDMARK = re.compile(r"""
    \bnamespace\s+(?P<namespace>[\w:]+)\s*\{
  | \b(?:class|struct|union|enum)\s+(?P<type>\w+(?:::\w+)*)\s*(?:final\s*)?(?=\{|:[^:;][^;]*?\{)
  | \busing\s+(?P<alias>\w+)\s*=
  | [{}]
""", re.VERBOSE)


def defined_types(source: str) -> Iterator[tuple[str, int]]:
    """The full name and line of each type or alias at the scope of a named or global namespace."""
    code = NOT_CODE.sub(lambda match: " " + "\n" * match[0].count("\n"), source)
    # A namespace's name, or "" for any other brace, such as an anonymous namespace's.
    scopes: list[str] = []
    for match in LANDMARK.finditer(code):
        if name := match["type"] or match["alias"]:
            if all(scopes):
                yield "::".join([*scopes, name]), code.count("\n", 0, match.start()) + 1
        elif match[0] == "}":
            del scopes[-1:]
        else:
            scopes.append(match["namespace"] or "")
