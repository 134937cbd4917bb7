"""Macros for a workspace that uses Muster."""

load("//tools/build_defs:launcher.bzl", "launcher", "launcher_test")

def muster_presubmit(name, srcs = None, tags = [], **kwargs):
    """A test that validates the workflows and the catalog of the calling package.

    Args:
      name: The test's name.
      srcs: The files that validate may read. Default: all under .github.
      tags: Further tags.
      **kwargs: As for any test. `args` are flags of validate, with paths from the package.
    """
    launcher_test(
        name = name,
        size = kwargs.pop("size", "small"),
        script = Label("//tools/build_defs:presubmit.sh"),
        tool = kwargs.pop("tool", Label("//tools:validate")),
        data = native.glob([".github/**"]) if srcs == None else srcs,
        # An exclude can expire without any file changing, so the result must not be cached.
        tags = tags + ["external"],
        **kwargs
    )

def muster_cost_report(name, history = "history.db", output = "cost.html", **kwargs):
    """A target that, when run, writes the cost report of the user's current repository.

    Args:
      name: The target's name.
      history: The history file. It is read if it exists, unless --history or --demo is given.
      output: Where the report goes, unless --output is given.
      **kwargs: As for any binary. `args` are flags of cost.
    """
    launcher(
        name = name,
        script = Label("//tools/build_defs:cost_report.sh"),
        tool = kwargs.pop("tool", Label("//tools:cost")),
        variables = {"HISTORY": history, "OUTPUT": output},
        **kwargs
    )
