workspace(name = "muster")

load("//third_party:dependencies.bzl", "muster_dependencies")
load("//third_party:stand_ins.bzl", "offline_stand_ins")

offline_stand_ins()

muster_dependencies()
