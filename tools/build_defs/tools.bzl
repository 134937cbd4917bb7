"""The binaries that Muster consists of."""

TOOLS = [
    "diff",
    "gather",
    "history",
    "jobs",
    "shard",
    "validate",
]
