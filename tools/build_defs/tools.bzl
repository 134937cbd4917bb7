"""The binaries that Muster consists of."""

TOOLS = [
    "gather",
    "jobs",
]
