"""The binaries that Muster consists of."""

TOOLS = [
    "cost",
    "diff",
    "gather",
    "history",
    "jobs",
    "shard",
    "validate",
]
