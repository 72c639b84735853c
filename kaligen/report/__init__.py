"""The document model of a report, the plot style, and renderers for terminal, Markdown and HTML.

It also has the parts that several reports share: warnings, ranks and replays.
"""
