"""The learner service: quizzes, preference models and everything that scores recipes."""
