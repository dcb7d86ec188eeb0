"""The viewer in a notebook."""

import html


def framed(page: str) -> str:
    """`page` in a frame of its own, where its scripts and styles cannot reach the notebook's."""
    return (
        '<iframe title="Halite III replay" sandbox="allow-scripts allow-downloads" '
        f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
    )
