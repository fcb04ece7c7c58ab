"""Compiles the seccomp profile on standard input with libseccomp, as a container runtime does."""
import json
import sys

import seccomp


def action(name, errno):
    return {"SCMP_ACT_ALLOW": seccomp.ALLOW, "SCMP_ACT_ERRNO": seccomp.ERRNO(errno)}[name]


profile = json.load(sys.stdin)
program = seccomp.SyscallFilter(action(profile["defaultAction"], profile["defaultErrnoRet"]))
for rule in profile["syscalls"]:
    arguments = [
        seccomp.Arg(a["index"], getattr(seccomp, a["op"].removeprefix("SCMP_CMP_")), a["value"], a["valueTwo"])
        for a in rule.get("args", [])
    ]
    for name in rule["names"]:
        program.add_rule(action(rule["action"], rule.get("errnoRet", 1)), name, *arguments)
program.export_bpf(sys.stdout)
