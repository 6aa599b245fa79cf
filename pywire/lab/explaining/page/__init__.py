"""The page of `explain --html`: one file, which works with no network.

`content` turns the parts of an input into JSON, and `html` puts that JSON into `page.html` together
with `page.css` and the scripts. Python decides what the bytes mean; the scripts only show it.
Among the scripts, start with `main.js`.
"""
