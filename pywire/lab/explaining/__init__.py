"""`explain`: every byte of a message beside its meaning, as text or as a page.

Start with `functions`, which has the public functions. They open an input as a `subject`, and
choose its parts with `focus`. Then `dump` prints each byte, `sizes` adds up each field's bytes, and
`page` makes the HTML.
"""
