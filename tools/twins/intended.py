"""The differences from Ansible that docs/compatibility.md keeps."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from trial import Trial

Result = dict[str, Any]


@dataclass
class Intended:
    modules: str
    places: str  # patterns for keys of the result, or "state" for the host's
    why: str
    applies: Callable[[Trial, Result, Result], bool] = lambda trial, theirs, ours: True


def gives_mode_to_link(trial: Trial, theirs: Result, ours: Result) -> bool:
    return "mode" in trial.args and "'mode': '0777'" in str(theirs.get("diff"))


def has_odd_fstab(trial: Trial, theirs: Result, ours: Result) -> bool:
    removes_short_entry = trial.args["state"].startswith("absent") and "size=1m" in trial.setup[0]
    writes_no_entry = trial.check or trial.args["state"] not in ("present", "mounted") or theirs["failed"]
    return writes_no_entry if "fstab" in trial.args else removes_short_entry


def both_refused(trial: Trial, theirs: Result, ours: Result) -> bool:
    return theirs["failed"] and ours["failed"] and not trial.args.keys().isdisjoint({"validate", "owner", "group"})


def foresees_failure(trial: Trial, theirs: Result, ours: Result) -> bool:
    in_the_way = any("ln -s" in line for line in trial.setup) or "file exists" in ours.get("msg", "")
    return trial.check and ours["failed"] and in_the_way


def removes_no_section(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.args.get("state") == "absent" and trial.args.keys().isdisjoint({"section", "option"})


def has_unended_line(theirs: Result) -> bool:
    return theirs.get("diff", {}).get("before", "")[-1:] not in ("", "\n")


def makes_no_backup(trial: Trial) -> bool:
    return trial.check and "backup" in trial.args


def never_settles(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.runs == 2 and theirs["changed"] and not ours["changed"]


def settles_under_setgid(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.setgid and never_settles(trial, theirs, ours)


def repeats_a_key(trial: Trial, theirs: Result, ours: Result) -> bool:
    blobs = [word for word in trial.args["key"].split() if word.startswith("AAAA")]
    return len(set(blobs)) < len(blobs) and never_settles(trial, theirs, ours)


def adds_bare_option(trial: Trial, theirs: Result, ours: Result) -> bool:
    return bool(trial.args.get("allow_no_value")) and not trial.args.keys().isdisjoint({"value", "values"})


def asks_of_no_section(trial: Trial) -> bool:
    return "section_has_values" in trial.args and "section" not in trial.args


def copies_links_into_a_folder(trial: Trial, theirs: Result, ours: Result) -> bool:
    has_folder = any(line.startswith(("mkdir it", "mkdir -p it")) for line in trial.setup) or trial.args["dest"].endswith("/")
    return has_folder and trial.args.get("src", "").endswith("/source/") and "ln -s one source/link" in trial.setup


def copies_folder_onto_file(trial: Trial, theirs: Result, ours: Result) -> bool:
    return theirs["failed"] and ours["failed"] and "mkdir -p source/sub" in trial.setup and "file exists" in ours["msg"].lower()


def joins_a_key_to_a_line(trial: Trial, theirs: Result, ours: Result) -> bool:
    return any(re.search(r"(junk|note)'? >", line) for line in trial.setup)


def dates_a_missing_folder(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.args.get("state") == "directory" and "updating modification or access time" in theirs.get("msg", "")


def excludes_a_folders_content(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.args.get("exclude") == ["app/bin/*"] and not trial.args.keys().isdisjoint({"mode", "owner", "group"})


def describes_a_subfolder(trial: Trial, theirs: Result, ours: Result) -> bool:
    return len(trial.project_files) == 1 and theirs.get("state") == "directory" and not theirs["failed"]


def fails_in_a_tree(trial: Trial, theirs: Result, ours: Result) -> bool:
    return theirs["failed"] and ours["failed"] and len(trial.project_files) > 1


def removes_key_through_link(trial: Trial, theirs: Result, ours: Result) -> bool:
    return any("chown alice:adm it.target" in line for line in trial.setup) and theirs["changed"]


def keeps_the_limit(trial: Trial, theirs: Result, ours: Result) -> bool:
    diff = theirs.get("diff", {})
    return "before" in diff and diff["before"] == diff["after"]


def remounts_none(trial: Trial) -> bool:
    return trial.runs == 2 and trial.args["state"] == "ephemeral" and trial.args.get("src") == "none"


def inserts_after_unended_line(trial: Trial, theirs: Result, ours: Result) -> bool:
    ends_unended = any(re.search(r"(?s)^printf %s .*[^\n']'? >it", line) for line in trial.setup)
    return ends_unended and "insertafter" in trial.args and theirs.get("msg") == ours.get("msg") == "line added"


def removes_by_least_version(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.args.get("state") == "absent" and ">=" in str(trial.args.get("name")) and "Unable to locate" in theirs.get("stderr", "")


def makes_parents_of_home(trial: Trial, theirs: Result, ours: Result) -> bool:
    return "/deep/" in trial.args.get("home", "") and "already exists" in theirs.get("stderr", "")


def checks_copy_to_missing_folder(trial: Trial, theirs: Result, ours: Result) -> bool:
    return trial.check and "remote_src" in trial.args and "does not exist" in theirs.get("msg", "")


def refuses_owner_in_new_folder(trial: Trial, theirs: Result, ours: Result) -> bool:
    return both_refused(trial, theirs, ours) and theirs.get("path", "").startswith(ours.get("path", "") + "/")


def leaves_single_branch(trial: Trial, theirs: Result, ours: Result) -> bool:
    return "set-branches" in str(trial.setup) and "Failed to checkout branch" in theirs.get("msg", "") and not ours["failed"]


INTENDED = [
    Intended("git", "failed state", "a single-branch clone can go to another branch", leaves_single_branch),
    Intended("copy", "failed", "--check allows for a folder that an earlier task would make", checks_copy_to_missing_folder),
    Intended("copy", "path", "it stops at the first owner that it cannot set", refuses_owner_in_new_folder),
    Intended("lineinfile", "diff* state", "it ends an unended last line before inserting after it", inserts_after_unended_line),
    Intended("apt package", "*", "absent takes a least version", removes_by_least_version),
    Intended("user", "stderr stderr_lines", "it leaves a home with new parents to useradd", makes_parents_of_home),
    Intended("ini_file", "*", "Ansible crashes on a value without an option", lambda trial, theirs, ours: "NoneType found" in str(theirs)),
    Intended("authorized_key", "changed diff*", "it settles where a key is given twice", repeats_a_key),
    Intended("ini_file", "*", "with a value, allow_no_value adds no line without one", adds_bare_option),
    Intended("uri", "failed", "status_code excuses no body that cannot be sent", lambda trial, theirs, ours: "body_format" in str(ours)),
    Intended("dnf", "failures results[[]]", "dnf's own wording", lambda trial, theirs, ours: "filtered out" in str(theirs)),
    Intended("copy", "changed state", "a folder's links are copied into one that exists, too", copies_links_into_a_folder),
    Intended("ini_file", "*", "it adds no section with a made-up name", lambda trial, theirs, ours: asks_of_no_section(trial)),
    Intended("unarchive", "state path", "it stops at the first owner that it cannot set", both_refused),
    Intended("copy", "checksum", "a tree's files go in the order of their names", fails_in_a_tree),
    Intended("known_hosts", "owner uid group gid state", "removing a key keeps the file's owner", removes_key_through_link),
    Intended("pip", "cmd[[]]", "the same versions, in another order", lambda trial, theirs, ours: "," in str(trial.args.get("name"))),
    Intended("locale_gen", "output.diff", "a failure has no empty diff"),
    Intended("pam_limits", "state", "a file that stays the same is not written", keeps_the_limit),
    Intended("mount", "failed", "an ephemeral mount of none settles", lambda trial, theirs, ours: remounts_none(trial)),
    Intended("lineinfile blockinfile ini_file", "diff*", "its diff has no mode for a link, which keeps its own", gives_mode_to_link),
    Intended(
        "lineinfile blockinfile replace", "*", "it keeps odd bytes", lambda trial, theirs, ours: "can't decode" in theirs.get("msg", "")
    ),
    Intended("copy", "*", "a folder is refused before it harms the file at dest", copies_folder_onto_file),
    Intended("authorized_key", "*", "it ends an unended last line before adding one", joins_a_key_to_a_line),
    Intended("uri", "cookies cookies_string", "it returns them with every status", lambda trial, theirs, ours: ours["status"] >= 300),
    Intended("file", "failed state", "it dates a new folder once it is there", dates_a_missing_folder),
    Intended("apt_repository", "diff*", "it also shows a list that it edits", lambda trial, theirs, ours: ours["changed"]),
    Intended("git", "diff.prepared", "wording", lambda trial, theirs, ours: "Failed to get proper diff" in str(theirs)),
    Intended("unarchive", "changed state", "a folder whose content is excluded gets the attributes too", excludes_a_folders_content),
    Intended("unarchive", "changed extract_results", "it settles in a setgid folder", settles_under_setgid),
    Intended(
        "copy",
        "dest diff gid group mode owner path size src state uid",
        "a tree's result is never that of one of its folders",
        describes_a_subfolder,
    ),
    Intended("debconf", "failed state", "a number is an answer", lambda trial, theirs, ours: "int found" in str(theirs)),
    Intended(
        "pip",
        "changed",
        "--check foresees that forcereinstall installs",
        lambda trial, theirs, ours: trial.check and trial.args.get("state") == "forcereinstall",
    ),
    Intended("pam_limits", "diff.after msg state", "it adds no # to a comment", lambda trial, theirs, ours: "#\\t#" in str(theirs)),
    Intended(
        "copy template lineinfile blockinfile replace ini_file",
        "state size mode gid group owner uid",
        "a failure leaves the old file whole",
        both_refused,
    ),
    Intended("copy template file", "failed", "--check sees that a link or file is in the way", foresees_failure),
    Intended("assemble", "backup_file state", "--check makes no backup", lambda trial, theirs, ours: trial.check),
    Intended("ini_file", "*", "it does not empty a file that starts with a section", removes_no_section),
    Intended(
        "copy template assemble get_url",
        "src diff*after_header",
        "there is no temporary copy to name",
        lambda trial, theirs, ours: "/.ansible/tmp/" in str(theirs) or "/ansible-tmp-" in str(theirs),
    ),
    Intended(
        "unarchive",
        "extract_results.cmd extract_results.out extract_results.err diff diff.prepared",
        "it unpacks aside, and its diff lists names",
    ),
    Intended("synchronize", "cmd", "the same command, quoted otherwise"),
    Intended("git", "cmd rc stderr*", "it runs other commands of git", lambda trial, theirs, ours: theirs["failed"]),
    Intended("get_url", "checksum_src msg warnings", "--check downloads nothing", lambda trial, theirs, ours: trial.check),
    Intended("mount", "changed state", "it makes no empty fstab, and removes an entry that has four fields", has_odd_fstab),
    Intended("apt", "std* diff*", "it installs a file with apt-get, not dpkg", lambda trial, theirs, ours: "deb" in trial.args),
    Intended("pip", "cmd std*", "Ansible's check shows its own query", lambda trial, theirs, ours: trial.check),
    Intended("dnf", "failed state", "it removes a package by its file", lambda trial, theirs, ours: "remove paths" in str(theirs)),
    Intended(
        "copy template",
        "diff??.before",
        "a new file's diff has an empty side",
        lambda trial, theirs, ours: "mkdir it.target" in trial.setup,
    ),
    Intended(
        "copy template",
        "diff md5sum path",
        "a link to a folder is a folder, so a file that is there is not sent again",
        lambda trial, theirs, ours: "mkdir it.target" in trial.setup and "path" in ours,
    ),
    Intended(
        "copy template",
        "*",
        "without force, the file in that folder counts, and not the link",
        lambda trial, theirs, ours: "mkdir it.target" in trial.setup and trial.args.get("force") is False,
    ),
    Intended(
        "copy",
        "failed state",
        "content is refused for a link to a folder, where Ansible leaves a file of a random name",
        lambda trial, theirs, ours: "mkdir it.target" in trial.setup and "content" in trial.args,
    ),
    Intended("known_hosts", "diff.after", "its diff shows every line that goes", lambda trial, theirs, ours: "key" not in trial.args),
    Intended("acl iptables", "cmd", "the same command, with its flags in another order"),
    Intended("iptables", "failed state", "it takes wait with policy", lambda trial, theirs, ours: {"wait", "policy"} <= trial.args.keys()),
    Intended("pam_limits", "diff.after", "its diff keeps CRLF, as the file does", lambda trial, theirs, ours: "\r" in trial.setup[0]),
    Intended("ufw", "commands commands[[]]", "it runs fewer commands"),
    Intended("pam_limits", "*", "it ends an unended last line before adding one", lambda trial, theirs, ours: has_unended_line(theirs)),
    Intended("pam_limits", "backup_file state", "--check makes no backup", lambda trial, theirs, ours: makes_no_backup(trial)),
    Intended("script", "stderr stderr_lines", "there is no ssh to say that the connection was closed"),
    Intended("git", "changed", "--check foresees whether the archive changes", lambda trial, *_: trial.check and "archive" in trial.args),
    Intended("git", "state", "--check fetches nothing", lambda trial, *_: trial.check and trial.diff and "branch -dr" in str(trial.setup)),
]


def is_intended(trial: Trial, place: str, theirs: Result, ours: Result) -> bool:
    return any(
        trial.module in entry.modules.split()
        and any(fnmatchcase(place, pattern) for pattern in entry.places.split())
        and entry.applies(trial, theirs, ours)
        for entry in INTENDED
    )
