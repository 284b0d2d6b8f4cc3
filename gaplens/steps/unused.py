from gaplens.home.work import is_figure_memo

__all__ = ["is_figure_memo"]
