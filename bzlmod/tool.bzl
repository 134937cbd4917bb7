"""A program of the release, as a target that needs no toolchain."""

def _released_tool_impl(ctx):
    # The program finds its libraries relative to the link's target.
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.file.program, is_executable = True)
    return DefaultInfo(executable = link, runfiles = ctx.runfiles(ctx.files._release))

released_tool = rule(
    implementation = _released_tool_impl,
    attrs = {
        "program": attr.label(allow_single_file = True, mandatory = True),
        "_release": attr.label(default = "@muster_release//:files"),
    },
    executable = True,
)
