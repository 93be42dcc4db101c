"""The proxy's route table: the path templates and methods that each service handles."""

LEARNER_ROUTES = {
    "/v1/quizzes/{quiz_id}/answers": ["POST"],
    "/v1/quizzes/{quiz_id}/answers/{round}": ["DELETE"],
    "/v1/quizzes/{quiz_id}": ["GET"],
    "/v1/users/{user_id}/quizzes": ["POST"],
    "/v1/users/{user_id}/recommendations": ["GET"],
    "/v1/users/{user_id}/rankings": ["POST"],
    "/v1/users/{user_id}/preferences": ["GET"],
    "/v1/users/{user_id}/profile": ["GET"],
    "/v1/users/{user_id}/search": ["GET"],
    "/v1/users/{user_id}/photo-search": ["POST"],
    "/v1/users/{user_id}/similar/{recipe_id}": ["GET"],
    "/v1/users/{user_id}/alternatives/{recipe_id}": ["GET"],
    "/v1/users/{user_id}/plans": ["POST"],
    "/v1/groups/recommendations": ["POST"],
    "/v1/groups/rankings": ["POST"],
    "/v1/groups/plans": ["POST"],
    "/v1/quiz-statistics": ["GET"],
    "/v1/jobs": ["POST"],
    "/v1/jobs/{job_id}": ["GET"],
}
RECIPES_ROUTES = {
    "/v1/recipes": ["GET", "POST"],
    "/v1/recipes/{recipe_id}": ["GET", "PUT", "DELETE"],
    "/v1/recipes/{recipe_id}/image": ["GET", "PUT"],
    "/v1/recipes/{recipe_id}/review": ["PUT", "DELETE"],
    "/v1/imports": ["GET", "POST"],
    "/v1/imports/{import_id}": ["GET"],
    "/v1/imports/{import_id}/rows": ["GET"],
    "/v1/catalog": ["GET"],
    "/v1/catalog/map": ["GET"],
    "/v1/catalog/export": ["GET"],
    "/v1/catalog/unknown-lines": ["GET"],
    "/v1/users": ["GET"],
    "/v1/users/{user_id}": ["GET", "PUT"],
    "/v1/events": ["POST"],
    "/v1/users/{user_id}/events": ["GET", "DELETE"],
    "/v1/users/{user_id}/events/{event_id}": ["DELETE"],
    "/v1/users/{user_id}/ingredients": ["GET"],
}
PUBLIC_IMAGE_PATHS = ("/photos/{name}", "/drawings/{name}")
"""The recipes service handles these, and they need no credential."""
