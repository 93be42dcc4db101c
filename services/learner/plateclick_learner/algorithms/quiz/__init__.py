"""The quiz engines, their baselines and the population prior."""
