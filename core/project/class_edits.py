"""The operator's edits of classes. A class that no longer exists is passed over."""

from ..common.errors import EarmarkError
from ..dataset.token import clean_label
from .project import Project
from .transaction import Edit


def add_class(project: Project, name: str) -> None:
    with project.edit("Add a class") as edit:
        edit.ensure_class(_valid_name(name))


def rename_class(project: Project, name: str, new_name: str) -> None:
    """Rename a class. Giving it another class's name merges the two."""
    new_name = _valid_name(new_name)
    is_merging = project.contents.class_named(new_name) is not None
    with project.edit("Merge two classes" if is_merging else "Rename a class") as edit:
        sound_class = edit.contents.class_named(name)
        if sound_class is None or new_name == name:
            return
        if is_merging:
            edit.remove(sound_class)
        else:
            edit.put(sound_class._replace(name=new_name))
        _relabel(edit, name, new_name)


def recolour_class(project: Project, name: str, colour: str) -> None:
    with project.edit("Recolour a class") as edit:
        sound_class = edit.contents.class_named(name)
        if sound_class:
            edit.put(sound_class._replace(colour=colour))


def set_class_key(project: Project, name: str, key: str) -> None:
    """Give a class a digit key. The class that had that key gets this one's old key."""
    with project.edit("Change a class's key") as edit:
        sound_class = edit.contents.class_named(name)
        if sound_class is None:
            return
        for other in edit.contents.classes.values():
            if key and other.key == key:
                edit.put(other._replace(key=sound_class.key))
        edit.put(sound_class._replace(key=key))


def delete_class(project: Project, name: str) -> None:
    """Delete a class. Its tokens stay, unlabelled."""
    with project.edit("Delete a class") as edit:
        sound_class = edit.contents.class_named(name)
        if sound_class:
            edit.remove(sound_class)
            _relabel(edit, name, "")


def _valid_name(name: str) -> str:
    name = clean_label(name)
    if not name:
        raise EarmarkError("A class needs a name.")
    return name


def _relabel(edit: Edit, name: str, new_name: str) -> None:
    """Change one label to another in every token and proposal. An empty `new_name` clears it."""
    for token in edit.contents.tokens.values():
        if token.label == name:
            origin = token.origin if new_name else "ear"
            edit.put(token._replace(label=new_name, origin=origin))
    for proposal in edit.contents.proposals.values():
        if proposal.event.label != name:
            continue
        if new_name or edit.contents.is_proposed_span(proposal.id):
            edit.put(proposal._replace(event=proposal.event._replace(label=new_name, best=new_name)))
        else:
            edit.remove(proposal)  # it proposed nothing but the class
