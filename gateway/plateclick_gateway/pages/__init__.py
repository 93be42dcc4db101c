"""The web pages: the quiz widget, the quiz and demo pages that embed it, and the operator's console."""
