"""The binaries that Muster consists of."""

TOOLS = [
    "diff",
    "gather",
    "jobs",
    "validate",
]
