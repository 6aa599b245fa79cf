"""`explain`: every byte of a message beside its meaning, as text or as a page.

Start with `functions`, which has the public functions. They open the input with `subject`, and use
`focus` to choose the fields to show. Then `dump` prints each byte, `sizes` adds up each field's
bytes, and `page` makes the HTML.
"""
