"""No recipe is served on the result of an outdated analyzer, whether or not it has been re-analyzed and stored."""

from tests.support.samples import build_recipes


def test_foods_file_edit_applies_to_the_next_request(run_server, tmp_path):
    (foods_file := tmp_path / "foods.toml").write_text("")
    with run_server(tmp_path, foods_file=foods_file) as server:
        api = server.api
        api.upsert_recipes(build_recipes(12))
        for allergen in ("sesame", "mustard", "lupin"):
            api.request_json("PUT", "/v1/users/u", {"allergens": [allergen]})
            assert len(api.get_recommended_ids()) == 12
            foods_file.write_text(f'[foods.allium]\nonion = {{ allergens = "{allergen}" }}\n')
            assert api.get_recommended_ids() == []
