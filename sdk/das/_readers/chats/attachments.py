"""Tells the files that were sent in a chat from texts of the corpus. Their writers are unknown."""

import re
from collections.abc import Iterable
from pathlib import Path

_JSON_EXPORT = re.compile(r"result\.json|message_\d+\.json")
_ANDROID_FILE = re.compile(r"\w{3}-\d{8}-WA\d+")
_IPHONE_FILE = re.compile(r"\d{8}-")


class Attachments:
    """Knows where each app puts a chat's files, beside the chats among some paths."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._json_folders: set[Path] = set()
        self._iphone_folders: set[Path] = set()
        self._android_chats: dict[Path, Path] = {}
        for path in paths:
            if _JSON_EXPORT.fullmatch(path.name):
                self._json_folders.add(path.parent)
            elif path.name == "_chat.txt":
                self._iphone_folders.add(path.parent)
            elif "WhatsApp" in path.name and path.name == f"{path.parent.resolve().name}.txt":
                self._android_chats[path.parent] = path

    def __contains__(self, path: Path) -> bool:
        folder = path.parent
        if folder.name == "files" and self._json_folders.intersection(folder.parents[:3]):
            return True
        if folder in self._iphone_folders and _IPHONE_FILE.match(path.name):
            return True
        return bool(_ANDROID_FILE.match(path.name)) or self._android_chats.get(folder, path) != path
