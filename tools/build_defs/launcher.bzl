"""Runs a script with $TOOL set to one of Muster's binaries, and $PACKAGE to the caller's folder."""

def _quote(text):
    return "'%s'" % text.replace("'", "'\\''")

def _launcher_impl(ctx):
    variables = ctx.attr.variables | {
        "PACKAGE": ctx.label.package or ".",
        "TOOL": ctx.executable.tool.short_path,
    }
    settings = ["%s=%s" % (name, _quote(value)) for name, value in variables.items()]
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(
        executable,
        '#!/bin/sh\n%s exec bash %s "$@"\n' % (" ".join(settings), _quote(ctx.file.script.short_path)),
        is_executable = True,
    )
    runfiles = ctx.runfiles([ctx.file.script] + ctx.files.data)
    return DefaultInfo(
        executable = executable,
        runfiles = runfiles.merge(ctx.attr.tool[DefaultInfo].default_runfiles),
    )

_ATTRIBUTES = {
    "data": attr.label_list(allow_files = True),
    "script": attr.label(allow_single_file = True, mandatory = True),
    "tool": attr.label(executable = True, cfg = "target", mandatory = True),
    "variables": attr.string_dict(),
}

launcher = rule(implementation = _launcher_impl, attrs = _ATTRIBUTES, executable = True)

launcher_test = rule(implementation = _launcher_impl, attrs = _ATTRIBUTES, test = True)
