"""Finding certain phone numbers in free text, however their digits are grouped and prefixed."""

import re
from collections.abc import Iterable
from itertools import accumulate

# What people put between the digits of a number, once the text is decoded. A NUL is UTF-16's, and
# U+FFFD may have been another encoding's space.
SEPARATOR = r"[ ().+_/~\x00\u00ad\u00b7\u200b-\u2015\u202a-\u202e\u2212\u30fb\u30fc\ufffd-]"
MOST_SEPARATORS = 5

_RUN = re.compile(rf"\+?[0-9]+(?:{SEPARATOR}{{1,{MOST_SEPARATORS}}}[0-9]+)*")
_GROUP = re.compile(r"(\+?)([0-9]+)")
_DATE = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}([-/.])(?:0[1-9]|1[0-2])\1[0-3][0-9](?![0-9])")
# As in 011 353 0.
_LONGEST_PREFIX = 7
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
        return any(
            self._is_in_run(_GROUP.findall(run)) for run in _RUN.findall(_DATE.sub(":", text))
        )

    def _is_in_run(self, groups: list[tuple[str, str]]) -> bool:
        """A number ends where a group of digits ends, and its prefix starts where one starts."""
        if any(len(some) >= _JOINED and self._is_inside(some) for _, some in groups):
            return True
        digits = "".join(some for _, some in groups)
        ends = list(accumulate(len(some) for _, some in groups))
        signs = {start: sign for start, (sign, _) in zip([0, *ends], groups, strict=False)}
        return any(
            self._is_prefix(signs[start] + digits[start : end - length], length)
            for length in self._lengths
            for end in ends
            if end >= length and digits[end - length : end] in self.digits
            for start in range(end - length - _LONGEST_PREFIX, end - length + 1)
            if start in signs
        )

    def _is_inside(self, digits: str) -> bool:
        return any(len(number) >= _UNMISTAKABLE and number in digits for number in self.digits)

    def _is_prefix(self, prefix: str, length: int) -> bool:
        # The id 12345678 is not in 112345678, though 1 is a country's code.
        is_clear = self._knows_country or length >= _UNMISTAKABLE or prefix[:1] in "+0"
        return is_clear and bool(self._prefix.fullmatch(prefix))
