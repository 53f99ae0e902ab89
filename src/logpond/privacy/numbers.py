"""Finding certain phone numbers in free text, however their digits are grouped and prefixed."""

import re
from collections.abc import Iterable

# What people put between the digits of a number, once the text is decoded.
SEPARATOR = r"[ ().+_/~\u00ad\u00b7\u200b-\u2015\u202a-\u202e\u2212\u30fb\u30fc-]"
MOST_SEPARATORS = 4

_RUN = re.compile(rf"\+?[0-9]+(?:{SEPARATOR}{{1,{MOST_SEPARATORS}}}[0-9]+)*")
_GROUP = re.compile(r"(\+?)([0-9]+)")
_LONGEST_DIALLED = 20
# So many digits do not turn up in another number by chance.
_UNMISTAKABLE = 10
# So many digits in a row are two fields that a lost newline has joined.
_JOINED = 14


class NumberFinder:
    def __init__(self, numbers: Iterable[str], country_code: str) -> None:
        """With no `country_code`, a number may stand behind any country's."""
        import phonenumbers

        self.digits = {re.sub(r"^\+?(?:0{1,2}(?=[0-9]{8}))?", "", each) for each in numbers}
        self._lengths = set(map(len, self.digits))
        codes, trunk = "|".join(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE)), ""
        if country_code:
            region = phonenumbers.region_code_for_country_code(int(country_code))
            codes, trunk = country_code, phonenumbers.ndd_prefix_for_region(region, True) or ""
        self._prefix = re.compile(rf"(?:\+|00|011)?(?:(?:{codes})0?|0|{trunk})?")
        self._knows_country = bool(country_code)

    def is_in(self, text: str) -> bool:
        for run in _RUN.findall(text):
            groups = _GROUP.findall(run)
            for first, (dialled, digits) in enumerate(groups):
                if len(digits) >= _JOINED and self._is_inside(digits):
                    return True
                for _, more in groups[first : first + _LONGEST_DIALLED]:
                    if self._is_dialled_as(dialled := dialled + more):
                        return True
        return False

    def _is_inside(self, digits: str) -> bool:
        return any(len(number) >= _UNMISTAKABLE and number in digits for number in self.digits)

    def _is_dialled_as(self, dialled: str) -> bool:
        prefixes = ((dialled[:-n], n) for n in self._lengths if dialled[-n:] in self.digits)
        return any(
            self._prefix.fullmatch(prefix)
            # The id 12345678 is not in 112345678, though 1 is a country's code.
            and (self._knows_country or length >= _UNMISTAKABLE or prefix[:1] in "+0")
            for prefix, length in prefixes
        )
