"""One spelling for each phone number. The patterns here suit both `re` and Polars."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address

from logpond.base.errors import SettingsError

SPACING = r"[\s-]+"
NUMBER = r"^\+?[0-9]{3,20}$"
# A whole number as pandas and spreadsheets may save it.
AS_FLOAT = r"^(\+?[0-9]+)\.00?$"
TYPED_NUMBER = re.compile(r"\(?\+?[0-9][0-9\s().\-\u2010-\u2015]*")
_INTERNATIONAL = r"\+[1-9][0-9]{7,14}"
NUMBER_RULE = "an optional + and 3 to 20 digits"


@dataclass(frozen=True)
class PhoneNumbering:
    """With a country, its numbers lose their country code and trunk prefix. Others keep a `+`."""

    # Matches a number that has a prefix to lose. Its one group that takes part is the rest.
    prefixed: str | None = None
    code: str = ""

    def number(self, text: str) -> str | None:
        """None if `text` is not a number."""
        compact = re.sub(SPACING, "", re.sub(AS_FLOAT, r"\1", text.strip()))
        if not re.search(NUMBER, compact):
            return None
        if self.prefixed is None:
            return compact
        found = re.search(self.prefixed, re.sub("^00", "+", compact))
        return "".join(found.groups("")) if found else re.sub("^00", "+", compact)

    def subscriber(self, text: str) -> str:
        """A subscriber may be an address or a name, and changes only where there is a country."""
        return (self.number(text) or text) if self.prefixed else text

    def international(self, subscriber: str) -> str | None:
        """As +8613700000001. None without a country, and for what is not a phone number."""
        if not self.code or not (number := self.number(subscriber)):
            return None
        if number.startswith("+"):
            # An account number such as 00123 only looks as if it were dialled abroad.
            return number if "+" in subscriber or re.fullmatch(_INTERNATIONAL, number) else None
        is_whole = "+" in subscriber or len(number) in _national_lengths(self.code)
        return f"+{self.code}{number}" if is_whole else None

    def spellings(self, typed: str) -> set[str]:
        """How a subscriber that someone typed may have landed."""
        compact = re.sub(AS_FLOAT, r"\1", unicodedata.normalize("NFKC", typed))
        if TYPED_NUMBER.fullmatch(compact) and not _is_address(compact):
            compact = re.sub(r"[^0-9+]", "", compact)
        return {typed, compact, self.subscriber(compact)}

    def all_spellings(self, typed: str) -> set[str]:
        """Those, and how they may have landed before `country` was set."""
        forms = self.spellings(typed)
        for number in list(filter(re.compile(r"\+?[0-9]{8,}").fullmatch, forms)):
            starts = ["", "+", *(f"{each}{self.code}" for each in ("", "+", "00") if self.code)]
            spelled = (start + number.removeprefix("+") for start in starts)
            forms |= {n for n in spelled if not self.code or self.number(n) == self.number(number)}
        return forms


@cache
def _national_lengths(code: str) -> frozenset[int]:
    from phonenumbers import PhoneMetadata, region_code_for_country_code

    plan = PhoneMetadata.metadata_for_region(region_code_for_country_code(int(code)))
    kinds = (plan.mobile, plan.fixed_line) if plan else ()
    return frozenset(length for kind in kinds if kind for length in kind.possible_length)


def commonest_country(subscribers: Iterable[str]) -> str | None:
    """The calling code that most of the numbers with a `+` have."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, SUPPORTED_REGIONS

    regions = COUNTRY_CODE_TO_REGION_CODE.items()
    known = {str(code) for code, (region, *_) in regions if region in SUPPORTED_REGIONS}
    numbers = (each for each in subscribers if re.fullmatch(_INTERNATIONAL, each))
    # No calling code is the start of another.
    codes = Counter(code for n in numbers for code in (n[1:2], n[1:3], n[1:4]) if code in known)
    return max(sorted(codes), key=codes.__getitem__, default=None)


def _is_address(text: str) -> bool:
    """10.0.0.1 is never the number 10001."""
    try:
        return bool(IPv4Address(text))
    except ValueError:
        return False


def phone_numbering(country: str | None, origin: object) -> PhoneNumbering:
    """`country` is an ISO code such as CN, or a calling code such as 86."""
    if country is None:
        return PhoneNumbering()
    from phonenumbers import PhoneMetadata, region_code_for_country_code

    name = country.strip().removeprefix("+").upper()
    region = region_code_for_country_code(int(name)) if name.isdecimal() else name
    plan = PhoneMetadata.metadata_for_region(region)
    if plan is None or plan.mobile is None:
        raise SettingsError(
            f"{origin}: country: '{country}' is not a country. "
            "Use two letters such as CN, or a calling code such as 86."
        )
    code, longest = str(plan.country_code), max(plan.mobile.possible_length)
    trunk = plan.national_prefix or ""
    zero = "0?" if trunk == "0" else ""
    # A national number can start with the country's code too. Only its length tells them apart.
    spellings = [
        rf"\+{code}{zero}([0-9]{{3,}})",
        rf"{code}{zero}([0-9]{{{longest + 1 - len(code)},{longest}}})",
    ]
    if trunk:
        shortest = 8 if trunk == "0" else longest
        spellings.append(rf"{trunk}([1-9][0-9]{{{shortest - 1},}})")
    return PhoneNumbering(f"^(?:{'|'.join(spellings)})$", code)
