"""The `allergen_codes` setting, which states what codes such as "(1,7)" mean on a menu."""

import re
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from plateclick_client.schemas.base import RejectNul

NO_CODES_SCHEME = "none"
"""The scheme of a recipe whose numbers and letters in parentheses are not allergen codes."""
CODE_SCHEMES = {
    # The order of Annex II of Regulation (EU) No 1169/2011.
    "eu": "1=gluten, 2=crustacean, 3=egg, 4=fish, 5=peanut, 6=soy, 7=milk, 8=tree nut, 9=celery, 10=mustard, "
    "11=sesame, 12=sulphite, 13=lupin, 14=mollusc",
    "at": "A=gluten, B=crustacean, C=egg, D=fish, E=peanut, F=soy, G=milk, H=tree nut, L=celery, M=mustard, N=sesame, "
    "O=sulphite, P=lupin, R=mollusc",
    # The numbers are additives, whose order varies between menus. Their allergens must also be declared by letter.
    "de": "a=gluten, b=crustacean, c=egg, d=fish, e=peanut, f=soy, g=milk, h=tree nut, i=celery, j=mustard, k=sesame, "
    "l=sulphite, m=lupin, n=mollusc, " + ", ".join(f"{number}=none" for number in range(1, 16)),
    "uk": "1=celery, 2=gluten, 3=crustacean, 4=egg, 5=fish, 6=lupin, 7=milk, 8=mollusc, 9=mustard, 10=tree nut, "
    "11=peanut, 12=sesame, 13=soy, 14=sulphite",
    NO_CODES_SCHEME: "",
}
"""The legend of each built-in scheme."""
_LEGEND_ENTRY = re.compile(r"([^\W_][\w.]{0,3})\s*=\s*([^\W\d_][^=]*)")


def parse_code_legend(setting: str) -> list[tuple[str, str]]:
    """Return the (code, meaning) pairs of a scheme's name or a legend. Raise ValueError if `setting` is neither."""
    entries = []
    legend = CODE_SCHEMES.get(setting.lower(), setting)
    for item in re.split(r"[,;\n]\s*", legend.rstrip(",;")) if legend else ():
        if not (match := _LEGEND_ENTRY.fullmatch(item.strip())):
            raise ValueError(
                f"{item[:40]!r} is neither a built-in scheme ({', '.join(CODE_SCHEMES)}) "
                "nor an entry of a legend such as '1=gluten, 7=milk, 8=peanut and tree nut, 20=none'"
            )
        entries.append((match[1], match[2]))
    return entries


def _validate_setting(setting: str) -> str:
    parse_code_legend(setting)
    return setting


AllergenCodes = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000),
    RejectNul,
    AfterValidator(_validate_setting),
]
