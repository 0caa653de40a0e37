"""Make the page that lists every command's arguments and options, from their help:

python -m tests.options_page > docs/options.md
"""

from collections import defaultdict

from tests.released.surface import commands

INTRODUCTION = """# Commands and options

This page has the same text as `parsuite COMMAND --help`. The [reference](reference.md) gives the library's call for
each command, and the page that explains it.
"""


def row(*cells):
    return "| " + " | ".join(" ".join(each.split()).replace("|", r"\|") for each in cells) + " |"


def page():
    listed, users = [], defaultdict(list)
    for name, command in commands():
        name = name.removeprefix("parsuite ")
        arguments = [each.metavar or each.name.upper() for each in command.params if each.param_type_name != "option"]
        if not hasattr(command, "commands"):
            listed.append(row(f"`{' '.join([name, *arguments])}`", command.help))
        for each in command.params:
            if each.param_type_name == "option":
                users[", ".join(sorted(each.opts, key=len, reverse=True)), each.metavar or "", each.help].append(
                    f"`{name}`"
                )
    options = [
        row(f"`{flag} {value}`" if value else f"`{flag}`", text, ", ".join(names))
        for (flag, value, text), names in sorted(users.items())
    ]
    return "\n".join(
        [
            INTRODUCTION,
            *("## Commands\n", "| Command | What it does |", "|---|---|", *listed),
            *("\n## Options\n", "| Option | Effect | Commands |", "|---|---|---|", *options),
        ]
    )


if __name__ == "__main__":
    print(page())
