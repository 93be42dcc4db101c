from hypothesis import given
from hypothesis import strategies as st

from plateclick_common.messages.catalog import decode_labels, encode_labels
from plateclick_common.messages.embedding import EmbeddingRequest


@given(st.lists(st.text() | st.text("aßΣ \n\t\xa0")))
def test_labels_round_trip_with_normalized_case_and_whitespace(names):
    assert decode_labels(encode_labels(names)) == [" ".join(name.casefold().split()) for name in names]
    assert all(encode_labels([name]) in encode_labels(names) for name in names)


@given(st.text(), st.lists(st.text()), st.lists(st.binary() | st.just(b"\n")), st.booleans())
def test_embedding_request_round_trips(encoder, texts, photos, high_priority):
    request = EmbeddingRequest(encoder=encoder, texts=texts, photos=photos, high_priority=high_priority)
    assert EmbeddingRequest.from_bytes(request.to_bytes()) == request
