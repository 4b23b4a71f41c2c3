"""Text for the terminal."""

from collections.abc import Mapping


def printable(text: str) -> str:
    """Escapes control characters, so that a name from a file cannot drive the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def print_fields(fields: Mapping[str, str]) -> None:
    """Prints one name and value a line, with the values aligned."""
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name:{width}}  {printable(value)}")
