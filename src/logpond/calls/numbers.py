"""One spelling for each phone number. The patterns here suit both `re` and Polars."""

import re
from dataclasses import dataclass

from logpond.errors import SettingsError

SPACING = r"[\s-]+"
NUMBER = r"^\+?[0-9]{3,20}$"
NUMBER_RULE = "an optional + and 3 to 20 digits"


@dataclass(frozen=True)
class Numbering:
    """With a country, its numbers lose their country code and trunk prefix. Others keep a `+`."""

    # Matches a number that has a prefix to lose. Its one group that takes part is the rest.
    prefixed: str | None = None

    def number(self, text: str) -> str | None:
        """None if `text` is not a number."""
        compact = re.sub(SPACING, "", text)
        if not re.search(NUMBER, compact):
            return None
        if self.prefixed is None:
            return compact
        found = re.search(self.prefixed, re.sub("^00", "+", compact))
        return "".join(found.groups("")) if found else re.sub("^00", "+", compact)

    def subscriber(self, text: str) -> str:
        """A subscriber may be an address or a name, and changes only where there is a country."""
        return (self.number(text) or text) if self.prefixed else text


def numbering_of(country: str | None, origin: object) -> Numbering:
    """`country` is an ISO code such as CN, or a calling code such as 86."""
    if country is None:
        return Numbering()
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
    return Numbering(f"^(?:{'|'.join(spellings)})$")
