"""Git repositories for tests."""

import os
import subprocess

from conftest import write_files


def git(folder, *arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"
    return subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True).stdout


def commit(folder, files=()):
    write_files(folder, dict(files))
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Change")


def repository(folder):
    """Make a repository of a folder, with its files as the first commit."""
    git(folder, "init", "-b", "main")
    commit(folder)
    return folder


def change(folder, changes):
    """Write texts, delete the paths that have `None`, and rename those that have a tuple of their new path."""
    for name, content in changes.items():
        if content is None:
            (folder / name).unlink()
        elif isinstance(content, tuple):
            os.renames(folder / name, folder / content[0])
        else:
            write_files(folder, {name: content})
