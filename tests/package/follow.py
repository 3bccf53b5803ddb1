"""Does what a page tells its reader to, in the current folder.

A block after a line that ends in "`NAME`:" is added to that file. In a `console` block each `$`
line is run, and must print the lines under it, where `...` stands for anything. It must succeed
unless these say `error:`.
"""

import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text()
commands = 0
for lead, language, body in re.findall(r"([^\n]*)\n\n```(\w+)\n(.*?)```", page, re.DOTALL):
    if language == "console":
        for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", body, re.MULTILINE):
            done = subprocess.run(
                command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            printed = re.sub(r"^device: .*\n", "", done.stdout)
            pattern = re.escape(expected).replace(re.escape("...\n"), ".*")
            assert re.fullmatch(pattern, printed, re.DOTALL), f"{command} printed\n{printed}"
            assert (done.returncode != 0) == ("error:" in expected), command
            commands += 1
    elif name := re.search(r"`([\w.]+)`:$", lead):
        with open(name[1], "a") as file:
            file.write(body)
    else:
        assert language == "sh", f"this block goes into no file:\n{body}"
assert commands > 0
