"""Finds file-local names that could change what a later file of the same batch means.

The compiler silently prefers such a name to a header's, or takes it as another overload.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DECLARATION = re.compile(
    r"^(?:(?:struct|class|enum class|enum) (\w+)[ :]"
    r"|(?!namespace|using|template|TEST)[A-Za-z][^(=\n]*?[ &*](\w+)(?:\(| =|\{|\[))",
    re.MULTILINE,
)


def code_of(path):
    return re.sub(
        r'(?s:R"\(.*?\)")|"(?:[^"\\\n]|\\.)*"|//(?! namespace$).*', "", path.read_text(), flags=re.M
    )


def declared_in(code):
    return {kind or other for kind, other in DECLARATION.findall(code)}


def local_names(code):
    blocks = re.findall(r"^namespace \{\n(.*?)^\}  // namespace$", code, re.DOTALL | re.MULTILINE)
    text = "".join(blocks)
    return declared_in(text) | set(re.findall(r"^using (\w+) =", text, re.MULTILINE))


def headers_of(path, seen):
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
        for header in (ROOT / folder / name for folder in ("src", "include", "apps", "tests")):
            if header.is_file() and header not in seen:
                seen.add(header)
                headers_of(header, seen)
    return seen


def clashes(batch):
    owners = {}
    for path in map(Path, re.findall(r'^#include "(.*)"', batch.read_text(), re.MULTILINE)):
        code = code_of(path)
        visible = declared_in("".join(map(code_of, {path} | headers_of(path, set()))))
        for name in sorted(visible & owners.keys()):
            if re.search(rf"(?<![\w.:])(?<!->){name}\b", code):
                yield f"{owners[name]}: rename `{name}`, which {path.name} uses for something else"
        owners |= dict.fromkeys(local_names(code), path)


found = [clash for batch in sys.argv[1:] for clash in clashes(Path(batch))]
sys.exit("\n".join(found) or None)
