"""The questions about the rules that playing cannot answer."""

from kaligen.balance.analyze.analysis import PARTS, Analysis, AnalyzeRequest, analyze

__all__ = ["PARTS", "Analysis", "AnalyzeRequest", "analyze"]
