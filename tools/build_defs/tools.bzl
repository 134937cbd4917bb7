"""The binaries that Muster consists of."""

# In the release, these are hard links to `muster`.
BUNDLED = [
    "diff",
    "gather",
    "jobs",
    "validate",
]

TOOLS = [
    "cost",
    "diff",
    "gather",
    "history",
    "jobs",
    "shard",
    "validate",
]
