"""The questions about the rules that playing cannot answer."""

from kaligen.balance.analyze.analysis import Analysis, AnalyzeRequest, analyze

__all__ = ["Analysis", "AnalyzeRequest", "analyze"]
