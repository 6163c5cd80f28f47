#!/usr/bin/env python3
"""Checks that the workspace's libraries still have all of the public API of a release.

    .ci/api.py CHECKOUT        fails if a fact that a program for CHECKOUT may rely on no longer holds

The facts come from rustdoc's JSON: each path with its signature, each implemented trait, and what must not grow, which
is the variants of an exhaustive enum, the fields of an exhaustive struct and the required items of a trait.
"""
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent
CRATES = ["opwright", "opwright_codegen", "opwright_defs"]
# Other traits that the compiler implements by itself come and go with its version.
AUTO_TRAITS = {"Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"}


def joined(parts: list[Any]) -> str:
    return ", ".join(map(show, parts))


def show(node: Any) -> str:
    """A type, a bound or a list of generics, without the ids and spellings that may differ between equal ones."""
    match node:
        case None | [] | False:
            return ""
        case list():
            return joined(node)
        case {"path": str(path), "args": arguments}:
            return path.rpartition("::")[2] + show(arguments)
        case {"angle_bracketed": {"args": arguments, "constraints": constraints}}:
            return f"<{joined(arguments + constraints)}>" if arguments + constraints else ""
        case {"borrowed_ref": {"lifetime": lifetime, "is_mutable": is_mutable, "type": target}}:
            return f"&{lifetime + ' ' if lifetime else ''}{'mut ' if is_mutable else ''}{show(target)}"
        case {"inputs": inputs, "output": output}:
            types = [each[1] if isinstance(each, list) else each for each in inputs]
            return f"({joined(types)})" + (f" -> {show(output)}" if output else "")
        case {"slice": element}:
            return f"[{show(element)}]"
        case {"tuple": parts}:
            return f"({joined(parts)})"
        case {"array": {"type": element, "len": length}}:
            return f"[{show(element)}; {length}]"
        case {"impl_trait": bounds}:
            return f"impl {joined(bounds)}"
        case {"kind": {"type": {"is_synthetic": True}}}:
            return ""
        case dict():
            parts = (key if value is True else show(value) for key, value in node.items() if value != "none")
            return " ".join(filter(None, parts))
    return str(node)


class Crate:
    def __init__(self, document: Json) -> None:
        self.index: dict[str, Json] = document["index"]
        self.root: int = document["root"]

    def items(self, ids: list[int | None]) -> list[Json]:
        return [self.index[str(each)] for each in ids if str(each) in self.index]

    def facts(self, item: Json, path: str, around: tuple[int, ...] = ()) -> Iterator[str]:
        ((kind, inner),) = item["inner"].items()
        is_exhaustive = "non_exhaustive" not in json.dumps(item["attrs"])
        members: list[Json] = []
        if kind == "module":
            yield from self.contents(item, path, around)
        elif kind == "function":
            yield f"{path}: {'unsafe ' * inner['header']['is_unsafe']}fn{show(inner['sig'])} {show(inner['generics'])}".strip()
            if inner["header"]["is_const"]:
                yield f"{path} is const"
        elif kind in ("struct", "variant"):
            shape = inner["kind"] if isinstance(inner["kind"], dict) else {"tuple": []}
            fields = shape.get("plain") or shape.get("struct") or {"fields": shape["tuple"], "has_stripped_fields": None in shape["tuple"]}
            members = self.items(fields["fields"])
            is_whole = is_exhaustive and not fields["has_stripped_fields"]
            yield f"{path}: {kind} {show(inner.get('generics'))}".strip()
            if is_whole:
                yield f"{path} has just the fields {sorted(member['name'] for member in members)}"
        elif kind == "enum":
            members = self.items(inner["variants"])
            yield f"{path}: enum {show(inner['generics'])}".strip()
            if is_exhaustive:
                yield f"{path} has just the variants {sorted(member['name'] for member in members)}"
        elif kind == "trait":
            members = self.items(inner["items"])
            provided = [each for each in members if any(body.get("has_body") or body.get("value") for body in each["inner"].values())]
            yield f"{path}: trait {show(inner['bounds'])} requires {sorted(each['name'] for each in members if each not in provided)}"
            if inner["is_dyn_compatible"]:
                yield f"{path} is dyn compatible"
        else:
            described = inner if kind == "struct_field" else inner.get("type") if isinstance(inner, dict) else None
            yield f"{path}: {kind} {show(described)}".strip()
        traits = []
        for block in self.items(inner["impls"]) if kind in ("struct", "enum") else []:
            block = block["inner"]["impl"]
            if block["trait"] is None:
                members += self.items(block["items"])
            elif not block["blanket_impl"] and not block["is_negative"]:
                name = show(block["trait"])
                traits += [name] if name in AUTO_TRAITS or not block["is_synthetic"] and name not in ("StructuralPartialEq", "TrivialClone") else []
        yield from (f"{path} implements {name}" for name in traits)
        for member in members:
            yield from self.facts(member, f"{path}::{member['name']}")

    def contents(self, module: Json, path: str, around: tuple[int, ...]) -> Iterator[str]:
        for item in self.items(module["inner"]["module"]["items"]) if module["id"] not in around else []:
            inside, use = (*around, module["id"]), item["inner"].get("use")
            if use is None:
                yield from self.facts(item, f"{path}::{item['name']}", inside)
            elif not (targets := self.items([use["id"]])):
                yield f"{path}::{use['name']}: re-export"
            elif use["is_glob"]:
                yield from self.contents(targets[0], path, inside)
            else:
                yield from self.facts(targets[0], f"{path}::{use['name']}", inside)


def facts_of(root: Path) -> set[str]:
    # Both checkouts share their dependencies' builds. Without its output, Cargo documents a crate again.
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
    documents = {name: target / "doc" / f"{name}.json" for name in CRATES}
    for document in documents.values():
        document.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        # Only rustdoc is told that it may be unstable, since a build script that saw this would run again.
        wrapper = Path(folder, "rustdoc")
        wrapper.write_text('#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@"\n')
        wrapper.chmod(0o700)
        environment = os.environ | {"RUSTDOC": str(wrapper), "RUSTDOCFLAGS": "-Zunstable-options --output-format=json"}
        environment["CARGO_TARGET_DIR"] = str(target)
        subprocess.run("cargo doc --quiet --locked --workspace --lib --no-deps".split(), cwd=root, env=environment, check=True)
    facts: set[str] = set()
    for name, document in documents.items():
        crate = Crate(json.loads(document.read_text()))
        facts |= set(crate.contents(crate.items([crate.root])[0], name, ()))
    return facts


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    released = facts_of(Path(sys.argv[1]))
    lost = sorted(released - facts_of(ROOT))
    print("".join(f"no longer true: {fact}\n" for fact in lost) + f"{len(released) - len(lost)} of {len(released)} facts of the API hold")
    return int(bool(lost) or not released)


if __name__ == "__main__":
    sys.exit(main())
