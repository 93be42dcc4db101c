"""Nothing that affects safety is lost because an update omits it."""

SOUP = {"title": "Carrot soup", "ingredients": ["3 carrots", "1 onion"]}


def put_soup(api, **fields):
    return api.request_json("PUT", "/v1/recipes/soup", SOUP | fields)


def test_omitted_notes_and_code_scheme_are_kept_until_they_are_cleared(api):
    put_soup(api, notes=["Allergens: 7"], allergen_codes="eu")
    assert list(put_soup(api, cuisine="French")["allergens"]) == ["milk"]
    assert put_soup(api, notes=[])["allergens"] == {}


def test_filling_a_description_keeps_the_review_and_editing_it_clears_the_review(api):
    put_soup(api, review={"allergens": ["sesame"]})
    assert put_soup(api, description="Smooth and warm.")["review"]
    recipe = put_soup(api, description="Smooth, warm and bright.")
    assert (recipe["review"], recipe["declared_allergens"]) == (None, ["sesame"])


def test_reviewed_allergen_stays_declared_when_the_note_that_also_named_it_is_replaced(api):
    put_soup(api, notes=["May contain sesame"], review={"allergens": ["sesame"]})
    assert put_soup(api, title="Carrot and onion soup", notes=[])["declared_allergens"] == ["sesame"]
