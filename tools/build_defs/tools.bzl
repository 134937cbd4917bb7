"""The binaries that Muster consists of."""

# In the release, these are hard links to `muster`.
BUNDLED = [
    "cost",
    "diff",
    "edit",
    "gather",
    "jobs",
    "lsp",
    "validate",
]

TOOLS = [
    "cost",
    "diff",
    "edit",
    "gather",
    "history",
    "jobs",
    "lsp",
    "shard",
    "validate",
]
