import pytest

from kgalign import InputError
from kgalign.config import parse_config


def test_a_part_overrides_the_shared_reading_settings():
    config = parse_config({"header": True, "encoding": "cp1252", "target": {"header": False}})
    headers = [config.reading(part).header for part in ("source", "target", "seeds")]
    assert headers == [True, False, None]
    assert config.reading("seeds").encoding == "cp1252"


def test_the_filled_in_config_parses_again():
    config = parse_config({"top_k": "3", "source.relation_columns": "boss"})
    assert config.as_dict()["top_k"] == 3
    assert parse_config(config.as_dict()) == config


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"encodng": "x"}, "Did you mean 'encoding'"),
        ({"sorce.header": True}, "Did you mean 'source.header'"),
        ({"encoding": "zip"}, "no text encoding"),
    ],
)
def test_mistakes_are_named(values, cause):
    with pytest.raises(InputError, match=cause):
        parse_config(values)
