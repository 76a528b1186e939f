"""Short codes for classes, where their names do not fit."""

from string import ascii_letters, ascii_uppercase


def class_letters(labels: list[str]) -> list[str]:
    """A short code for each class. Labels of one character are their own."""
    if all(len(label) == 1 and "!" <= label <= "~" and label not in ".*" for label in labels):
        return labels
    if len(labels) <= len(ascii_letters):
        return list(ascii_letters.swapcase()[: len(labels)])
    return [a + b for a in ascii_uppercase for b in ascii_uppercase][: len(labels)]
