package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/*"]))

filegroup(
    name = "files",
    srcs = glob([
        "bin/*",
        "lib/*",
    ]),
)
