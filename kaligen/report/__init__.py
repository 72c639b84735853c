"""The document model of a report, the plot style, and renderers for terminal, Markdown and HTML."""
