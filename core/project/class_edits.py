"""The operator's edits of classes."""

from ..common.errors import EarmarkError
from ..dataset.token import clean_label
from .project import Edit, Project


def add_class(project: Project, name: str) -> None:
    with project.edit("Add a class") as edit:
        edit.ensure_class(_valid(name))


def rename_class(project: Project, name: str, new_name: str) -> None:
    """Renaming it to another class's name merges the two."""
    new_name = _valid(new_name)
    merging = project.contents.class_named(new_name) is not None
    with project.edit("Merge two classes" if merging else "Rename a class") as edit:
        if (found := edit.contents.class_named(name)) and new_name != name:
            if merging:
                edit.remove(found)
            else:
                edit.put(found._replace(name=new_name))
            _relabel(edit, name, new_name)


def recolour_class(project: Project, name: str, colour: str) -> None:
    with project.edit("Recolour a class") as edit:
        if found := edit.contents.class_named(name):
            edit.put(found._replace(colour=colour))


def set_class_key(project: Project, name: str, key: str) -> None:
    """The class that had the key gets this one's old key."""
    with project.edit("Change a class's key") as edit:
        if found := edit.contents.class_named(name):
            for other in edit.contents.classes.values():
                if key and other.key == key:
                    edit.put(other._replace(key=found.key))
            edit.put(found._replace(key=key))


def delete_class(project: Project, name: str) -> None:
    """Its tokens stay, unlabelled."""
    with project.edit("Delete a class") as edit:
        if found := edit.contents.class_named(name):
            edit.remove(found)
            _relabel(edit, name, "")


def _valid(name: str) -> str:
    if not (name := clean_label(name)):
        raise EarmarkError("A class needs a name.")
    return name


def _relabel(edit: Edit, name: str, new_name: str) -> None:
    for token in edit.contents.tokens.values():
        if token.label == name:
            edit.put(token._replace(label=new_name, status=token.status if new_name else ""))
        elif token.proposal == name:
            edit.put(token._replace(proposal=new_name))
