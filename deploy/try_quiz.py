"""A smoke test for a deployment: takes a quiz as a new user, requests recommendations, and erases the user.

It needs only the standard library, a catalog with some recipes, PLATECLICK_API_KEY and, unless the server is at
http://127.0.0.1:8000, PLATECLICK_URL.
"""

import json
import os
import secrets
from typing import Any
from urllib.request import Request, urlopen

REQUEST_TIMEOUT_SECONDS = 60


def request_json(method: str, path: str, body: object = None) -> Any:
    url = os.environ.get("PLATECLICK_URL", "http://127.0.0.1:8000") + path
    headers = {"Authorization": f"Bearer {os.environ['PLATECLICK_API_KEY']}", "Content-Type": "application/json"}
    content = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, content, headers, method=method), timeout=REQUEST_TIMEOUT_SECONDS) as response:
        return json.loads(response.read() or "null")


def main() -> None:
    user_path = f"/v1/users/trial-{secrets.token_hex(8)}"
    quiz = request_json("POST", f"{user_path}/quizzes", {})
    try:
        while not quiz["done"]:
            answer = {"round": quiz["round"], "liked": [quiz["question"]["dishes"][0]["id"]]}
            quiz = request_json("POST", f"/v1/quizzes/{quiz['id']}/answers", answer)
        items = request_json("GET", f"{user_path}/recommendations")["items"]
    finally:
        request_json("DELETE", user_path)
    if not any(item["reasons"] for item in items):
        raise SystemExit(f"None of the {len(items)} recommendations has `reasons`, so the answers were not applied.")
    print(f"{quiz['answered']} rounds answered. The top recommendation is {items[0]['recipe']['title']}.")


if __name__ == "__main__":
    main()
