"""The macros of //tools:defs.bzl, with the tools of a release."""

load("//tools:defs.bzl", _cost_report = "muster_cost_report", _presubmit = "muster_presubmit")

def muster_presubmit(name, **kwargs):
    _presubmit(name = name, tool = Label("//bzlmod:validate"), **kwargs)

def muster_cost_report(name, **kwargs):
    _cost_report(name = name, tool = Label("//bzlmod:cost"), **kwargs)
