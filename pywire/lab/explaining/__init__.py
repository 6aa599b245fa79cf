"""`explain`: every byte of a message beside its meaning, as text or as a page.

Start with `functions`, which has the public functions. They open the input with `inputs`, and use
`selection` to choose the fields to show. `text` makes the text output, from either `dump`, which
prints each byte, or `sizes`, which adds up each field's bytes. `page` makes the HTML.
"""
